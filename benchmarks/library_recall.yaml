# The ICD-9-CM and ICD-10-CM codes that make a person "coded" in library_recall.py. A code stands for all that begin
# with it; x is any digit, A-B a range, and !A leaves A out. Without a `source`, they are ICD's own categories for the
# condition, model-chosen. Quan: Quan et al., Med Care 2005, as the package comorbidipy lists them. CCS: AHRQ's Clinical
# Classifications Software. Never change a list to mend a result: codes that a list proves to lack go under `added`,
# with their source, and the benchmark prints its figure without them too.
diabetes: {icd9: 250.0 250.1 250.2 250.3 250.4 250.5 250.6 250.7 250.8 250.9, icd10: E10.0 E10.1 E10.9 E11.0 E11.1 E11.9
  E12.0 E12.1 E12.9 E13.0 E13.1 E13.9 E14.0 E14.1 E14.9 E10.2 E10.3 E10.4 E10.5 E10.6 E10.7 E10.8 E11.2 E11.3 E11.4
  E11.5 E11.6 E11.7 E11.8 E12.2 E12.3 E12.4 E12.5 E12.6 E12.7 E12.8 E13.2 E13.3 E13.4 E13.5 E13.6 E13.7 E13.8 E14.2
  E14.3 E14.4 E14.5 E14.6 E14.7 E14.8, source: Quan's Elixhauser}
type_2_diabetes: {icd9: 250.x0 250.x2, icd10: E11}
type_1_diabetes: {icd9: 250.x1 250.x3, icd10: E10}
gestational_diabetes: {icd9: 648.8, icd10: O24.4}
diabetic_ketoacidosis: {icd9: 250.1 249.1, icd10: E08.1 E09.1 E10.1 E11.1 E13.1}
diabetic_retinopathy: {icd9: 362.0, icd10: E08.31-E08.35 E09.31-E09.35 E10.31-E10.35 E11.31-E11.35 E13.31-E13.35}
diabetic_neuropathy: {icd9: 250.6 249.6 357.2, icd10: E08.4 E09.4 E10.4 E11.4 E13.4}
diabetic_kidney_disease: {icd9: 250.4 249.4, icd10: E08.2 E09.2 E10.2 E11.2 E13.2}
prediabetes: {icd9: 790.21 790.22, icd10: R73.01-R73.03}
hypoglycemia: {icd9: 251.0-251.2, icd10: E15 E16.0-E16.2 E1x.64 E08.64 E09.64}
hyperlipidemia: {icd9: 272.0-272.4, icd10: E78.0-E78.5}
hypertriglyceridemia: {icd9: 272.1, icd10: E78.1}
obesity: {icd9: 278.00 278.01 278.03, icd10: E66 !E66.3}
morbid_obesity: {icd9: 278.01, icd10: E66.01 E66.2}
hypothyroidism: {icd9: 243 244, icd10: E02 E03 E89.0}
hyperthyroidism: {icd9: 242, icd10: E05}
hyperparathyroidism: {icd9: 252.0 588.81, icd10: E21.0-E21.3 N25.81}
adrenal_insufficiency: {icd9: 255.4, icd10: E27.1-E27.4}
vitamin_d_deficiency: {icd9: 268, icd10: E55}
hyperkalemia: {icd9: 276.7, icd10: E87.5}
hypokalemia: {icd9: 276.8, icd10: E87.6}
hyponatremia: {icd9: 276.1, icd10: E87.1}
hypernatremia: {icd9: 276.0, icd10: E87.0}
hypercalcemia: {icd9: 275.42, icd10: E83.52}
hypocalcemia: {icd9: 275.41, icd10: E83.51}
hypomagnesemia: {icd9: 275.2, icd10: E83.42}
acidosis: {icd9: 276.2, icd10: E87.2}
dehydration: {icd9: 276.51, icd10: E86.0}
gout: {icd9: 274, icd10: M10 M1A}
amyloidosis: {icd9: 277.3, icd10: E85}
hypertension: {icd9: 401 402 403 404 405, icd10: I10 I11 I12 I13 I15, source: Quan's Elixhauser}
hypotension: {icd9: 458, icd10: I95}
orthostatic_hypotension: {icd9: 458.0, icd10: I95.1}
heart_failure: {icd9: 398.91 402.x1 404.x1 404.x3 428, icd10: I09.81 I11.0 I13.0 I13.2 I50}
congestive_heart_failure: {icd9: 398.91 428, icd10: I09.81 I50}
systolic_heart_failure: {icd9: 428.2 428.4, icd10: I50.2 I50.4}
diastolic_heart_failure: {icd9: 428.3 428.4, icd10: I50.3 I50.4}
cardiomyopathy: {icd9: 425, icd10: I42 I43 I25.5}
atrial_fibrillation: {icd9: 427.31, icd10: I48.0-I48.2 I48.91}
atrial_flutter: {icd9: 427.32, icd10: I48.3 I48.4 I48.92}
arrhythmia: {icd9: 426 427 !427.5, icd10: I44 I45 I47-I49}
supraventricular_tachycardia: {icd9: 427.0, icd10: I47.1}
ventricular_tachycardia: {icd9: 427.1, icd10: I47.2}
ventricular_fibrillation: {icd9: 427.41, icd10: I49.01}
heart_block: {icd9: 426.0-426.6, icd10: I44 I45.0-I45.5}
long_qt_syndrome: {icd9: 426.82, icd10: I45.81}
cardiac_arrest: {icd9: 427.5, icd10: I46}
coronary_artery_disease: {icd9: 414.0 414.2-414.4, icd10: I25.1 I25.7 I25.81-I25.84}
ischemic_heart_disease: {icd9: 410-414, icd10: I20-I25}
myocardial_infarction: {icd9: 410, icd10: I21 I22}
acute_myocardial_infarction: {icd9: 410, icd10: I21 I22}
angina: {icd9: 411.1 413, icd10: I20 I25.11 I25.7}
unstable_angina: {icd9: 411.1, icd10: I20.0 I25.110 I25.7x0}
acute_coronary_syndrome: {icd9: 410 411.1, icd10: I20.0 I21 I22 I25.110 I25.7x0}
heart_valve_disease: {icd9: 394-397 424.0-424.3, icd10: I05-I08 I34-I37}
endocarditis: {icd9: 421 424.9, icd10: I33 I38 I39}
myocarditis: {icd9: 422 429.0, icd10: I40 I41 I51.4}
pericarditis: {icd9: 420 423.1 423.2, icd10: I30 I31.0 I31.1 I32}
pulmonary_hypertension: {icd9: 416.0 416.8, icd10: I27.0 I27.2}
peripheral_arterial_disease: {icd9: 440.2-440.4 443.9, icd10: I70.2-I70.7 I70.92 I73.9}
aortic_dissection: {icd9: 441.0, icd10: I71.0}
shock: {icd9: 785.5, icd10: R57 R65.21}
cardiogenic_shock: {icd9: 785.51, icd10: R57.0}
syncope: {icd9: 780.2, icd10: R55}
cerebrovascular_disease: {icd9: 362.34 430 431 432 433 434 435 436 437 438, icd10: G45 G46 H34.0 I60 I61 I62 I63 I64 I65
  I66 I67 I68 I69, source: Quan's Charlson}
stroke: {icd9: 430 431 433.x1 434.x1 436, icd10: I60 I61 I63 I64}
ischemic_stroke: {icd9: 433.x1 434.x1, icd10: I63}
hemorrhagic_stroke: {icd9: 430 431, icd10: I60 I61}
intracranial_hemorrhage: {icd9: 430-432, icd10: I60-I62}
transient_ischemic_attack: {icd9: 435, icd10: G45 !G45.3 !G45.4}
deep_vein_thrombosis: {icd9: 451.1 453.4 453.82, icd10: I80.1 I80.2 I82.4 I82.62}
pulmonary_embolism: {icd9: 415.1, icd10: I26}
venous_thromboembolism: {icd9: 415.1 451.1 453.4 453.82, icd10: I26 I80.1 I80.2 I82.4 I82.62}
asthma: {icd9: 493, icd10: J45, source: CCS 128}
copd: {icd9: 491 492 496, icd10: J41-J44}
bronchiectasis: {icd9: 494, icd10: J47}
interstitial_lung_disease: {icd9: 515 516, icd10: J84}
respiratory_failure: {icd9: 518.51 518.53 518.81 518.83 518.84, icd10: J95.82 J96}
acute_respiratory_failure: {icd9: 518.51 518.53 518.81 518.84, icd10: J95.82 J96.0 J96.2}
acute_respiratory_distress_syndrome: {icd9: 518.82, icd10: J80}
pleural_effusion: {icd9: 511.1 511.8 511.9, icd10: J90 J91}
pneumothorax: {icd9: 512.0 512.1 512.8, icd10: J93 J95.81}
sleep_apnea: {icd9: 327.2 780.51 780.53 780.57, icd10: G47.3}
obstructive_sleep_apnea: {icd9: 327.23, icd10: G47.33}
pneumonia: {icd9: 003.22 020.3 020.4 020.5 021.2 022.1 031.0 039.1 052.1 055.1 073.0 083.0 112.4 114.0 114.4 114.5
  115.05 115.15 115.95 130.4 136.3 480 481 482 483 484 485 486 513.0 517.1, icd10: A01.03 A02.22 A20.2 A21.2 A22.1 A31.0
  A37.01 A37.11 A43.0 A48.1 B01.2 B05.2 B06.81 B25.0 B37.1 B38.0 B38.1 B38.2 B39.0 B39.1 B39.2 B58.3 B59 B77.81 J12 J13
  J14 J15 J16 J17 J18.0 J18.1 J18.8 J18.9 J85.1, source: CCS 122,
  added: {icd9: 487.0 488.01 488.11 488.81 997.31, icd10: J09.X1 J10.0 J11.0 J95.851,
  source: "pneumonia in influenza and on a ventilator, as in the pneumonia phenotype of github.com/OHDSI/Covid-19"}}
aspiration_pneumonia: {icd9: 507.0, icd10: J69.0}
acute_bronchitis: {icd9: 466.0, icd10: J20}
sinusitis: {icd9: 461 473, icd10: J01 J32}
allergic_rhinitis: {icd9: 477, icd10: J30.1-J30.9}
influenza: {icd9: 487 488, icd10: J09-J11}
chronic_kidney_disease: {icd9: 585, icd10: N18}
stage_3_chronic_kidney_disease: {icd9: 585.3, icd10: N18.3}
stage_4_chronic_kidney_disease: {icd9: 585.4, icd10: N18.4}
end_stage_kidney_disease: {icd9: 585.6, icd10: N18.6}
acute_kidney_injury: {icd9: 584, icd10: N17}
kidney_stones: {icd9: 592.0, icd10: N20.0 N20.2}
urinary_tract_infection: {icd9: 032.84 590 595 597 598.0 599.0, icd10: A36.85 N10 N11 N12 N13.6 N15.1 N30 N34 N35.1 N37
  N39.0, source: CCS 159}
urinary_retention: {icd9: 788.2, icd10: R33}
urinary_incontinence: {icd9: 788.3 625.6, icd10: R32 N39.3 N39.4}
hematuria: {icd9: 599.7, icd10: R31}
benign_prostatic_hyperplasia: {icd9: 600, icd10: N40}
gi_bleed: {icd9: 456.0 456.20 530.7 530.82 531.0 531.2 531.4 531.6 532.0 532.2 532.4 532.6 533.0 533.2 533.4 533.6 534.0
  534.2 534.4 534.6 569.3 578, icd10: I85.01 I85.11 K25.0 K25.2 K25.4 K25.6 K26.0 K26.2 K26.4 K26.6 K27.0 K27.2 K27.4
  K27.6 K28.0 K28.2 K28.4 K28.6 K62.5 K92.0 K92.1 K92.2, source: CCS 153}
peptic_ulcer: {icd9: 531 532 533 534, icd10: K25 K26 K27 K28, source: Quan's Charlson}
gastroesophageal_reflux: {icd9: 530.11 530.81, icd10: K21}
gastritis: {icd9: 535.0-535.5, icd10: K29.0-K29.7}
crohns_disease: {icd9: 555, icd10: K50}
ulcerative_colitis: {icd9: 556, icd10: K51}
inflammatory_bowel_disease: {icd9: 555 556, icd10: K50 K51}
irritable_bowel_syndrome: {icd9: 564.1, icd10: K58}
celiac_disease: {icd9: 579.0, icd10: K90.0}
diverticular_disease: {icd9: 562, icd10: K57}
appendicitis: {icd9: 540-542, icd10: K35-K37}
bowel_obstruction: {icd9: 560, icd10: K56}
constipation: {icd9: 564.0, icd10: K59.0}
diarrhea: {icd9: 787.91 564.5, icd10: R19.7 K59.1}
dysphagia: {icd9: 787.2, icd10: R13.1}
gallstones: {icd9: 574, icd10: K80}
acute_pancreatitis: {icd9: 577.0, icd10: K85}
chronic_pancreatitis: {icd9: 577.1, icd10: K86.0 K86.1}
liver_disease: {icd9: 570-573 070, icd10: K70-K77 B15-B19}
cirrhosis: {icd9: 571.2 571.5 571.6, icd10: K70.3 K71.7 K74.3-K74.6}
liver_failure: {icd9: 570 572.2, icd10: K72 K70.4}
portal_hypertension: {icd9: 572.3, icd10: K76.6}
ascites: {icd9: 789.5, icd10: R18 K70.11 K70.31}
hepatitis_b: {icd9: 070.2 070.3, icd10: B16 B18.0 B18.1 B19.1}
hepatitis_c: {icd9: 070.41 070.44 070.51 070.54 070.7, icd10: B17.1 B18.2 B19.2}
dementia: {icd9: 290 294.1 294.2 331.0 331.1 331.82, icd10: F01-F03 G30 G31.0 G31.83}
alzheimers_disease: {icd9: 331.0, icd10: G30}
delirium: {icd9: 293.0 293.1, icd10: F05}
encephalopathy: {icd9: 348.3 349.82, icd10: G92 G93.4}
parkinsons_disease: {icd9: 332.0, icd10: G20}
multiple_sclerosis: {icd9: 340, icd10: G35}
epilepsy: {icd9: 345, icd10: G40}
seizure: {icd9: 345 780.3, icd10: G40 R56}
migraine: {icd9: 346, icd10: G43}
peripheral_neuropathy: {icd9: 356 357, icd10: G60-G63 E08.42 E09.42 E10.42 E11.42 E13.42}
chronic_pain: {icd9: 338.2 338.4, icd10: G89.2 G89.4}
depression: {icd9: 296.2 296.3 300.4 311, icd10: F32 F33 F34.1}
major_depression: {icd9: 296.2 296.3, icd10: F32 F33 !F32.8 !F32.A}
anxiety: {icd9: 300.0 300.2, icd10: F40 F41}
anxiety_disorder: {icd9: 300.0 300.2, icd10: F40 F41}
post_traumatic_stress_disorder: {icd9: 309.81, icd10: F43.1}
schizophrenia: {icd9: 295 !295.7, icd10: F20}
bipolar_disorder: {icd9: 296.0 296.4-296.7 296.80 296.89, icd10: F31}
adhd: {icd9: 314.0, icd10: F90}
insomnia: {icd9: 780.51 780.52 327.0 307.41 307.42, icd10: G47.0 F51.0}
alcohol_use_disorder: {icd9: 291 303 305.0, icd10: F10}
opioid_use_disorder: {icd9: 304.0 304.7 305.5, icd10: F11}
substance_use_disorder: {icd9: 291 292 303-305 !305.1, icd10: F10-F16 F18 F19}
smoking: {icd9: 305.1, icd10: F17.2 Z72.0}
osteoarthritis: {icd9: 715 V13.4, icd10: M15 M16 M17 M18 M19, source: CCS 203}
rheumatoid_arthritis: {icd9: 714.0-714.2, icd10: M05 M06}
systemic_lupus_erythematosus: {icd9: 710.0, icd10: M32}
osteoporosis: {icd9: 733.0, icd10: M80 M81}
fracture: {icd9: 800-829 733.1, icd10: S02 S12 S22 S32 S42 S52 S62 S72 S82 S92 M80 M84.4-M84.6}
hip_fracture: {icd9: 820, icd10: S72.0-S72.2}
back_pain: {icd9: 724.1 724.2 724.5, icd10: M54.5 M54.6 M54.9}
osteomyelitis: {icd9: 730.0-730.2, icd10: M86 M46.2}
psoriasis: {icd9: 696.0 696.1, icd10: L40}
cellulitis: {icd9: 681 682, icd10: L03}
pressure_ulcer: {icd9: 707.0 707.2, icd10: L89}
sepsis: {icd9: 038 995.91 995.92 785.52, icd10: A40 A41 R65.2}
septic_shock: {icd9: 785.52, icd10: R65.21}
bacteremia: {icd9: 790.7, icd10: R78.81}
clostridioides_difficile_infection: {icd9: 008.45, icd10: A04.7}
candidiasis: {icd9: 112, icd10: B37}
hiv_infection: {icd9: 042, icd10: B20}
anemia: {icd9: 280-285, icd10: D50-D64}
iron_deficiency_anemia: {icd9: 280, icd10: D50}
thrombocytopenia: {icd9: 287.3-287.5, icd10: D69.3-D69.6}
neutropenia: {icd9: 288.0, icd10: D70}
pancytopenia: {icd9: 284.1, icd10: D61.81}
cancer: {icd9: 140-208 209.0-209.3 209.7, icd10: C00-C96 C4A C7A C7B}
metastatic_cancer: {icd9: 196 197 198 199, icd10: C77 C78 C79 C80, source: Quan's Charlson}
breast_cancer: {icd9: 174 175, icd10: C50}
lung_cancer: {icd9: 162.2-162.9, icd10: C34}
prostate_cancer: {icd9: 185, icd10: C61}
colon_cancer: {icd9: 153, icd10: C18}
colorectal_cancer: {icd9: 153 154.0 154.1, icd10: C18-C20}
leukemia: {icd9: 204-208, icd10: C91-C95}
lymphoma: {icd9: 200 201 202.0-202.2 202.7 202.8, icd10: C81-C86}
hematologic_cancer: {icd9: 200-208, icd10: C81-C96}
glaucoma: {icd9: 365, icd10: H40 H42}
cataract: {icd9: 366, icd10: H25 H26 H28}
hearing_loss: {icd9: 389, icd10: H90 H91}
# These were added after the first counts, when a check showed that they too come near 10 persons.
nstemi: {icd9: 410.7, icd10: I21.4 I22.2}
ever_smoking: {icd9: 305.1 V15.82, icd10: F17.2 Z72.0 Z87.891}
psychosis: {icd9: 295 297 298, icd10: F20 F22-F29}
headache: {icd9: 339 346 784.0, icd10: G43 G44 R51}
chest_pain: {icd9: 786.5, icd10: R07.1-R07.9}
abdominal_pain: {icd9: 789.0, icd10: R10.0-R10.3 R10.84 R10.9}
