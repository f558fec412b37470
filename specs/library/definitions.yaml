# Common definitions. Model-assembled, and not clinically validated: read the codes before you rely on one.
# Sections are tables. Concepts are OMOP concept ids, and bring their descendants. The keys of an entry:
#   name, aliases      Its name is its key, unless given. Only unambiguous names are aliases.
#   course             `lasting` if a record from years ago usually still holds, and `acute` otherwise.
#   sex, slow          The one sex in which it occurs; it is there long before it is diagnosed.
#   phenotypes         The cohorts of the OHDSI Phenotype Library 3.37.0 (Apache-2.0) on whose concept ids it draws.
#   parts              Narrower definitions that it holds. Their exclusions hold too, unless it lists that concept.
#   include, exclude   Concepts, each with a lay label.
#   forms              Commonly coded forms of it, for sites whose hierarchy is partial.
#   alone              Those of `include` and `exclude` that bring no descendants.

condition:
  # Diabetes, hormones and metabolism
  diabetes:
    aliases: [diabetes mellitus, diabetic, DM]
    course: lasting
    phenotypes: [40]
    parts: [type_2_diabetes, type_1_diabetes]
    include: {201820: diabetes, 195771: secondary diabetes, 442793: complication of diabetes,
      443238: poorly controlled diabetes}
    forms: [321822, 376112, 376114, 376683, 376979, 378743, 443727, 443735, 4009303, 4029420, 4226238]
    exclude: {4024659: gestational diabetes}
  type_2_diabetes:
    aliases: [type 2 diabetes mellitus, type II diabetes, type II diabetes mellitus, diabetes type 2,
      diabetes mellitus type 2, T2D, T2DM, type 2 diabetic, type two diabetes, DM2, DMII, DM type 2, type 2 DM,
      type II DM, diabetes type II, diabetes mellitus type II, NIDDM, diabetes mellitus 2, DM II,
      non-insulin-dependent diabetes mellitus, DMT2, T2 DM, T2 diabetes, adult-onset diabetes]
    course: lasting
    phenotypes: [288]
    include: {201826: type 2 diabetes, 443732: complication of type 2 diabetes, 4193704: uncomplicated type 2 diabetes,
      40482801: uncontrolled type 2 diabetes, 4008576: "diabetes of no stated type, uncomplicated",
      443730: "diabetes of no stated type, with nerve damage", 443767: "diabetes of no stated type, with eye damage",
      192279: "diabetes of no stated type, with kidney damage"}
    forms: [201530, 376065, 443729, 443731, 443733, 443734, 4099651, 4221495, 4226121, 37016354, 37017432, 43530656,
      43530685, 43531578, 43531616, 45757363, 45757499, 45763582, 45769905, 45770830]
    alone: [192279, 443730, 443767, 4008576]
  type_1_diabetes:
    aliases: [type 1 diabetes mellitus, type I diabetes, diabetes type 1, diabetes mellitus type 1, T1D, T1DM,
      type 1 diabetic, type one diabetes, DM1, DM type 1, type 1 DM, type I DM, type I diabetes mellitus,
      diabetes mellitus type I, DMT1, T1 DM, T1 diabetes, juvenile diabetes]
    course: lasting
    include: {201254: type 1 diabetes, 40484648: uncontrolled type 1 diabetes, 435216: complication of type 1 diabetes}
    forms: [200687, 201531, 318712, 373999, 377821, 439770, 443592, 4228112]
  gestational_diabetes:
    aliases: [gestational diabetes mellitus, GDM]
    course: acute
    sex: female
    include: {4024659: gestational diabetes}
  diabetic_ketoacidosis:
    aliases: [DKA]
    course: acute
    phenotypes: [992]
    include: {443727: diabetic ketoacidosis}
    forms: [439770, 443734, 4009303]
  diabetic_retinopathy:
    course: lasting
    include: {4174977: diabetic retinopathy}
    forms: [376114, 376683, 378743, 4226121, 43530656, 43530685, 45770830]
  diabetic_neuropathy:
    course: lasting
    include: {4044391: diabetic neuropathy}
    forms: [376065, 376112, 377821, 443730, 37016354, 37017432]
  diabetic_kidney_disease:
    aliases: [diabetic nephropathy, DKD]
    course: lasting
    include: {192279: diabetic kidney disease}
    forms: [200687, 443731, 43531578, 45757499, 45769905]
  prediabetes:
    aliases: [pre-diabetes, prediabetic, pre-diabetic, preDM, pre-DM]
    course: lasting
    include: {4311629: impaired glucose tolerance, 4308509: high fasting glucose}
  hypoglycemia:
    aliases: [low blood sugar, hypoglycemic episode, hypoglycemic event, hypoglycemic attack]
    course: acute
    phenotypes: [996]
    include: {24609: hypoglycemia, 380688: coma from low blood sugar, 4029423: hypoglycemia in diabetes,
      4096804: hypoglycemia from a drug}
    forms: [30361, 4228112, 45757363]
    exclude: {23034: hypoglycemia of the newborn}
  hyperglycemia:
    aliases: [high blood sugar, hyperglycemic]
    course: acute
    include: {4214376: hyperglycemia}
  hyperlipidemia:
    aliases: [high cholesterol, HLD, dyslipidemia, dyslipidemic, hyperlipidemic]
    course: lasting
    phenotypes: [558]
    parts: [hypertriglyceridemia]
    include: {432867: hyperlipidemia, 437827: pure hypercholesterolemia}
  hypertriglyceridemia:
    aliases: [hyperTG]
    course: lasting
    include: {4120314: hypertriglyceridemia}
    forms: [440360]
  metabolic_syndrome:
    course: lasting
    include: {436940: metabolic syndrome}
  obesity:
    aliases: [obese]
    course: lasting
    parts: [morbid_obesity]
    include: {433736: obesity}
  morbid_obesity:
    aliases: [severe obesity, morbidly obese, class 3 obesity, class III obesity]
    course: lasting
    include: {434005: morbid obesity}
  hypothyroidism:
    aliases: [underactive thyroid, hypothyroid]
    course: lasting
    include: {140673: hypothyroidism, 138384: acquired hypothyroidism, 137820: hypothyroidism after surgery}
    forms: [134312, 140062]
  thyroid_disease:
    aliases: [thyroid disorder]
    course: lasting
    parts: [hypothyroidism, hyperthyroidism, hashimotos_thyroiditis]
    include: {141253: thyroid disease}
  hyperthyroidism:
    aliases: [overactive thyroid, hyperthyroid]
    course: lasting
    parts: [graves_disease]
    include: {4142479: hyperthyroidism}
    forms: [133727, 135778, 136932, 137519, 139774, 140976]
  graves_disease:
    name: Graves' disease
    aliases: [Graves']
    course: lasting
    include: {4232076: Graves' disease}
    forms: [134618]
  hashimotos_thyroiditis:
    name: Hashimoto's thyroiditis
    aliases: [Hashimoto's disease, Hashimoto's]
    course: lasting
    include: {135215: Hashimoto's thyroiditis}
  hyperparathyroidism:
    aliases: [hyperPTH, hyperparathyroid]
    course: lasting
    include: {133729: hyperparathyroidism}
    forms: [133810, 138388]
  hypoparathyroidism:
    aliases: [hypoPTH, hypoparathyroid]
    course: lasting
    phenotypes: [1220]
    include: {140362: hypoparathyroidism}
  adrenal_insufficiency:
    course: lasting
    include: {435508: adrenal insufficiency, 443394: Addison's disease}
  vitamin_d_deficiency:
    name: vitamin D deficiency
    aliases: [vitamin D deficient, hypovitaminosis D]
    course: lasting
    include: {436070: vitamin D deficiency}
  malnutrition:
    aliases: [malnourished]
    course: lasting
    include: {433163: protein-calorie malnutrition, 4233565: severe malnutrition}
  hyperkalemia:
    aliases: [hyperkalemic, hyperK, hyper-K]
    course: acute
    phenotypes: [568]
    include: {434610: hyperkalemia}
  hypokalemia:
    aliases: [hypokalemic, hypoK, hypo-K]
    course: acute
    include: {437833: hypokalemia}
  hyponatremia:
    aliases: [hyponatremic, hypoNa]
    course: acute
    include: {4232311: hyponatremia, 435515: low sodium or osmolality}
  hypernatremia:
    aliases: [hyperNa, hypernatremic]
    course: acute
    include: {441829: high sodium or osmolality}
  hypercalcemia:
    aliases: [hyperCa, hypercalcemic]
    course: acute
    include: {435511: hypercalcemia}
  hypocalcemia:
    aliases: [hypoCa, hypocalcemic]
    course: acute
    include: {435510: hypocalcemia}
  hypomagnesemia:
    aliases: [hypoMg, hypomag]
    course: acute
    phenotypes: [942]
    include: {4098604: hypomagnesemia, 438725: "disorder of magnesium, not further described"}
    alone: [438725]
  acidosis:
    aliases: [acidotic]
    course: acute
    include: {435517: acidosis}
  dehydration:
    aliases: [dehydrated]
    course: acute
    include: {435796: dehydration}
  gout:
    course: lasting
    phenotypes: [596, 932]
    include: {440674: gout, 4096347: gouty joint disease, 74892: gout of a joint, 4285308: chronic gouty arthritis}
    forms: [4084229, 4128219, 4299408]
  amyloidosis:
    course: lasting
    phenotypes: [556]
    include: {432595: amyloidosis}
  hemochromatosis:
    course: lasting
    include: {4163735: hemochromatosis}
  cystic_fibrosis:
    course: lasting
    phenotypes: [756]
    include: {441267: cystic fibrosis}
    forms: [194325, 254320, 434615]
  down_syndrome:
    name: Down syndrome
    aliases: [Down's syndrome, trisomy 21]
    course: lasting
    phenotypes: [754]
    include: {4320803: Down syndrome}

  # Heart and vessels
  hypertension:
    aliases: [high blood pressure, HTN, hypertensive, arterial hypertension, systemic hypertension,
      chronic hypertension]
    course: lasting
    phenotypes: [34, 520]
    include: {316866: hypertension, 320128: essential hypertension, 317898: malignant essential hypertension,
      42709887: complication of hypertension}
    forms: [193493, 195556, 201313, 312938, 313502, 314369, 314378, 314958, 317895, 318437, 319034, 319826, 439695,
      439696, 439697, 442603, 443919, 444101, 4249016, 43021852, 44782429, 44782690, 44782728, 44784439, 44784621]
    exclude: {4167493: hypertension caused by pregnancy}
  hypertensive_crisis:
    aliases: [HTN crisis, hypertensive crises]
    course: acute
    include: {45768449: hypertensive crisis}
  hypotension:
    aliases: [low blood pressure, hypotensive]
    course: acute
    phenotypes: [890]
    parts: [orthostatic_hypotension]
    include: {317002: hypotension}
    forms: [443447, 4120275]
  orthostatic_hypotension:
    aliases: [postural hypotension, orthostasis]
    course: acute
    phenotypes: [526]
    include: {319041: orthostatic hypotension}
  cardiovascular_disease:
    aliases: [CVD, cardiovascular disorder]
    course: lasting
    parts: [heart_disease, cerebrovascular_disease, peripheral_arterial_disease, aortic_dissection]
    include: {134057: "cardiovascular disease, not further described"}
    alone: [134057]
  atherosclerotic_cardiovascular_disease:
    aliases: [ASCVD]
    course: lasting
    parts: [ischemic_heart_disease, ischemic_stroke, transient_ischemic_attack, peripheral_arterial_disease]
  heart_disease:
    aliases: [cardiac disease, cardiac disorder]
    course: lasting
    parts: [heart_failure, ischemic_heart_disease, arrhythmia, cardiomyopathy, heart_valve_disease,
      congenital_heart_disease, cardiac_arrest, endocarditis, myocarditis, pericarditis]
    include: {321588: heart disease, 4172822: cardiac arrest from heart disease}
  congenital_heart_disease:
    aliases: [congenital heart defect]
    course: lasting
    include: {312723: congenital heart disease}
  heart_failure:
    aliases: [cardiac failure, HF, chronic heart failure, heart insufficiency, cardiac insufficiency]
    course: lasting
    phenotypes: [1154]
    parts: [congestive_heart_failure, systolic_heart_failure, diastolic_heart_failure]
    include: {316139: heart failure, 439846: left heart failure}
    forms: [444101, 44782728]
  congestive_heart_failure:
    aliases: [CHF, congestive cardiac failure, CCF]
    course: lasting
    parts: [systolic_heart_failure, diastolic_heart_failure]
    include: {319835: congestive heart failure}
    forms: [314378, 315295, 439696, 4229440]
  acute_heart_failure:
    aliases: [ADHF, acute decompensated heart failure, heart failure exacerbation, CHF exacerbation, HF exacerbation,
      decompensated heart failure, decompensated HF, decompensated CHF, acute HF, acute CHF]
    course: acute
    include: {442310: acute heart failure, 40480603: acute systolic heart failure,
      40481042: acute diastolic heart failure, 4233424: acute right heart failure,
      40480602: acute on chronic systolic heart failure}
  systolic_heart_failure:
    aliases: [HFrEF, heart failure with reduced ejection fraction, systolic HF, heart failure with reduced EF,
      systolic CHF]
    course: lasting
    include: {443580: systolic heart failure}
    forms: [40479192, 40480602, 40480603, 44782718, 44782719, 44782733]
  diastolic_heart_failure:
    aliases: [HFpEF, heart failure with preserved ejection fraction, diastolic HF, heart failure with preserved EF,
      diastolic CHF]
    course: lasting
    include: {443587: diastolic heart failure}
    forms: [40479576, 40481042, 40481043, 44782718, 44782719, 44782733]
  cardiomyopathy:
    course: lasting
    include: {321319: cardiomyopathy}
    forms: [320746, 4110961, 4163710, 4232495, 40479589]
  arrhythmia:
    aliases: [cardiac arrhythmia, dysrhythmia, cardiac dysrhythmia]
    course: lasting
    phenotypes: [78]
    parts: [atrial_fibrillation, atrial_flutter, supraventricular_tachycardia, ventricular_tachycardia,
      ventricular_fibrillation, heart_block]
    include: {44784217: arrhythmia, 316999: conduction disorder}
    forms: [313792, 316429, 317302, 433225, 441872, 4089462, 4261842]
    exclude: {321042: cardiac arrest, 4172822: cardiac arrest from heart disease}
    alone: [321042, 4172822]
  atrial_fibrillation:
    aliases: [AFib, AF, atrial fib]
    course: lasting
    phenotypes: [1160]
    include: {313217: atrial fibrillation, 4154290: paroxysmal atrial fibrillation, 4141360: atrial fibrillation}
    forms: [4064452, 4232697]
  atrial_flutter:
    aliases: [aflutter]
    course: lasting
    include: {314665: atrial flutter}
    forms: [4065288]
  supraventricular_tachycardia:
    aliases: [SVT]
    course: acute
    include: {4275423: supraventricular tachycardia}
    forms: [317893, 4145510]
    exclude: {313217: atrial fibrillation, 314665: atrial flutter}
  ventricular_tachycardia:
    aliases: [VT, vtach, v tach]
    course: acute
    phenotypes: [404]
    include: {4103295: ventricular tachycardia}
    forms: [437579]
  ventricular_fibrillation:
    aliases: [VF, vfib, v fib]
    course: acute
    include: {437894: ventricular fibrillation}
  sick_sinus_syndrome:
    aliases: [sinus node dysfunction, SSS]
    course: lasting
    include: {317302: sinus node dysfunction}
  heart_block:
    aliases: [AV block, atrioventricular block, AVB]
    course: lasting
    include: {320425: heart block}
    forms: [313780, 313791, 314059, 314379, 316432, 316998, 320744, 321315, 321587]
  long_qt_syndrome:
    name: long QT syndrome
    aliases: [LQTS]
    course: lasting
    phenotypes: [224]
    include: {314664: long QT syndrome}
  qt_prolongation:
    name: QT prolongation
    aliases: [prolonged QT, QTc prolongation, prolonged QTc, prolonged QT interval]
    course: acute
    parts: [long_qt_syndrome]
    include: {4008859: prolonged QT interval}
  bradycardia:
    aliases: [bradycardic]
    course: acute
    phenotypes: [646, 918]
    include: {4169095: bradycardia}
  cardiac_arrest:
    course: acute
    include: {321042: cardiac arrest}
    forms: [4172822]
    exclude: {437894: ventricular fibrillation}
  ischemic_heart_disease:
    aliases: [IHD, ischemic cardiac disease]
    course: lasting
    phenotypes: [654, 1162]
    parts: [coronary_artery_disease, myocardial_infarction, angina]
    include: {4185932: ischemic heart disease, 314666: old myocardial infarction}
    forms: [315286, 316995, 319844]
  coronary_artery_disease:
    aliases: [CAD, coronary heart disease, coronary disease]
    course: lasting
    phenotypes: [522]
    include: {317576: coronary artery disease, 42872402: coronary artery disease of a native artery,
      40481919: coronary atherosclerosis, 764123: coronary artery disease}
    forms: [443563, 36712779, 36712982, 36712983, 40482638, 40483189, 43021821]
  myocardial_infarction:
    aliases: [heart attack, MI, myocardial infarct]
    course: acute
    phenotypes: [920]
    parts: [acute_myocardial_infarction]
    include: {4329847: myocardial infarction}
    exclude: {314666: old myocardial infarction}
  acute_myocardial_infarction:
    aliases: [acute MI, AMI]
    course: acute
    phenotypes: [510]
    parts: [stemi, nstemi]
    include: {312327: acute myocardial infarction, 434376: anterior acute myocardial infarction}
    forms: [438170, 438438, 441579]
  stemi:
    name: STEMI
    aliases: [ST-elevation myocardial infarction, ST-segment elevation myocardial infarction]
    course: acute
    include: {4296653: STEMI, 45766114: another STEMI soon after one}
  nstemi:
    name: NSTEMI
    aliases: [non-ST-elevation myocardial infarction, non-ST-segment elevation myocardial infarction]
    course: acute
    include: {4270024: NSTEMI, 444406: subendocardial infarction}
  acute_coronary_syndrome:
    aliases: [ACS]
    course: acute
    parts: [myocardial_infarction, unstable_angina]
    include: {4215140: acute coronary syndrome}
  angina:
    aliases: [angina pectoris]
    course: lasting
    phenotypes: [922]
    parts: [unstable_angina]
    include: {321318: angina}
    forms: [315832, 36712983]
  unstable_angina:
    aliases: [unstable angina pectoris]
    course: acute
    phenotypes: [262]
    include: {315296: unstable angina}
    forms: [36712982]
  heart_valve_disease:
    aliases: [valvular heart disease, valvular disease, valve disease, VHD]
    course: lasting
    phenotypes: [1172]
    parts: [aortic_stenosis]
    include: {4281749: heart valve disease}
    forms: [314054, 315273, 316993, 319843, 319845, 320416, 4040820, 4111412, 4111565, 4111566, 4195677, 45766207]
  aortic_stenosis:
    aliases: [aortic valve stenosis]
    course: lasting
    include: {4189343: aortic stenosis}
    forms: [4152384]
  mitral_stenosis:
    aliases: [mitral valve stenosis]
    course: lasting
    include: {315273: mitral stenosis}
  endocarditis:
    course: acute
    include: {441589: endocarditis}
    forms: [433415, 4119460]
  myocarditis:
    course: acute
    phenotypes: [518]
    include: {314383: myocarditis}
  pericarditis:
    course: acute
    phenotypes: [284]
    include: {4138837: pericarditis}
    forms: [312543, 314867, 318072, 320116]
  pulmonary_hypertension:
    aliases: [pulmonary HTN, pulm HTN, pHTN]
    course: lasting
    phenotypes: [744]
    parts: [pulmonary_arterial_hypertension]
    include: {4322024: pulmonary hypertension, 315831: "long-standing heart strain from the lungs' vessels"}
    forms: [4339214]
    alone: [315831]
  pulmonary_arterial_hypertension:
    aliases: [PAH]
    course: lasting
    phenotypes: [618]
    include: {4013643: pulmonary arterial hypertension}
    forms: [44783618]
  peripheral_arterial_disease:
    aliases: [peripheral artery disease, PAD, peripheral vascular disease, PVD]
    course: lasting
    phenotypes: [530]
    include: {3654996: peripheral arterial disease, 317309: blocked arteries of a limb,
      40484167: hardened arteries of a limb, 442774: claudication,
      321052: "peripheral vascular disease, not further described"}
    forms: [37110250, 40483538, 43020432]
    alone: [321052]
  aortic_dissection:
    course: acute
    include: {320739: aortic dissection}
    forms: [4256889]
  raynauds_phenomenon:
    name: Raynaud's phenomenon
    aliases: [Raynaud's, Raynaud's disease, Raynaud's syndrome]
    course: lasting
    phenotypes: [780]
    include: {4143972: Raynaud's phenomenon, 314962: Raynaud's disease}
  shock:
    course: acute
    parts: [cardiogenic_shock, septic_shock]
    include: {201965: shock}
    forms: [201214, 4192647]
  cardiogenic_shock:
    course: acute
    phenotypes: [492]
    include: {198571: cardiogenic shock}
  syncope:
    aliases: [fainting, syncopal episode]
    course: acute
    phenotypes: [954]
    include: {135360: syncope}
    forms: [4206148]
    exclude: {140586: fainting from heat}
  cerebrovascular_disease:
    aliases: [cerebrovascular disorder, cerebral vascular disease]
    course: lasting
    phenotypes: [554]
    parts: [stroke, transient_ischemic_attack, intracranial_hemorrhage]
    include: {381591: cerebrovascular disease, 434056: late effects of a stroke}
    forms: [197303, 316437, 372654, 372721, 380747, 437308, 439295, 440426, 443239, 443465, 443609, 4185117, 4288310,
      4353709, 40479572, 40480002, 40480946, 40481762, 40481842, 40482266, 40484513, 40484522, 43530687, 43530742,
      43530744, 43531583, 43531622]
  stroke:
    aliases: [cerebrovascular accident, CVA, cerebral vascular accident]
    course: acute
    phenotypes: [70, 982, 1422]
    parts: [ischemic_stroke, hemorrhagic_stroke]
    include: {381316: stroke}
  ischemic_stroke:
    aliases: [ischemic CVA]
    course: acute
    phenotypes: [944]
    include: {4310996: ischemic stroke, 443454: cerebral infarction, 4110192: thrombotic cerebral infarction,
      4153352: embolic stroke, 372924: blocked artery of the brain, 375557: embolism in the brain,
      441874: thrombosis in the brain}
    forms: [4043731, 4108356]
    alone: [372924, 375557, 441874]
  hemorrhagic_stroke:
    aliases: [hemorrhagic CVA]
    course: acute
    phenotypes: [74, 1156]
    include: {35609033: hemorrhagic stroke, 376713: bleeding in the brain, 432923: subarachnoid bleeding,
      43530727: spontaneous bleeding in the brain, 4148906: spontaneous subarachnoid bleeding,
      43530674: spontaneous bleeding in the cerebellum}
    forms: [4108952, 4111708, 4144154, 42535425]
    alone: [376713, 432923]
  intracranial_hemorrhage:
    aliases: [intracranial bleed, intracranial bleeding, brain bleed]
    course: acute
    phenotypes: [74, 1156]
    parts: [hemorrhagic_stroke]
    include: {439847: intracranial hemorrhage}
    forms: [436430, 439040]
    exclude: {4174299: bleeding in a newborn's head}
  subarachnoid_hemorrhage:
    aliases: [SAH, subarachnoid bleed]
    course: acute
    include: {432923: subarachnoid hemorrhage}
  subdural_hemorrhage:
    aliases: [SDH, subdural hematoma, subdural bleed]
    course: acute
    include: {439040: subdural hemorrhage}
  transient_ischemic_attack:
    aliases: [TIA, mini-stroke]
    course: acute
    phenotypes: [534]
    include: {373503: transient ischemic attack}
  venous_thromboembolism:
    aliases: [VTE]
    course: acute
    parts: [deep_vein_thrombosis, pulmonary_embolism]
  deep_vein_thrombosis:
    aliases: [DVT, deep venous thrombosis, deep venous thrombus]
    course: acute
    phenotypes: [1088, 1152]
    include: {4133004: deep vein thrombosis, 443537: deep vein thrombosis of the leg,
      4028057: deep vein thrombosis of the arm, 44782746: acute deep vein thrombosis,
      4149782: thrombosis in a vein of the leg, 40481089: embolism from a vein of the leg}
    forms: [440750, 40480555, 44782421, 44782743, 44782747, 44782762]
    exclude: {36712971: chronic deep vein thrombosis}
    alone: [4149782]
  pulmonary_embolism:
    aliases: [PE, pulmonary embolus, pulmonary emboli]
    course: acute
    phenotypes: [1090]
    include: {440417: pulmonary embolism, 45768439: acute pulmonary embolism, 36713113: saddle embolus,
      254662: pulmonary infarction}
    forms: [35615055, 40479606, 40480461, 43530605]
    exclude: {435616: amniotic fluid embolism, 442055: air embolism in childbirth}
  portal_vein_thrombosis:
    aliases: [PVT]
    course: acute
    phenotypes: [246]
    include: {199837: portal vein thrombosis}
  varicose_veins:
    course: lasting
    include: {318169: varicose veins of the leg}
    forms: [318784]

  # Lungs and airways
  asthma:
    aliases: [asthmatic, bronchial asthma]
    course: lasting
    phenotypes: [334, 1164]
    include: {317009: asthma, 4051466: childhood asthma, 312950: allergic asthma, 257581: asthma attack}
    forms: [252658, 256448, 313236, 443801, 40481763, 45768910, 45769438, 45769441, 45769442, 45769443, 45773005]
  asthma_exacerbation:
    aliases: [asthma attack, exacerbation of asthma, asthma flare, acute asthma, asthma exac]
    course: acute
    include: {257581: asthma exacerbation, 45769441: exacerbation of allergic asthma,
      45773005: exacerbation of intrinsic asthma}
  copd:
    name: COPD
    aliases: [chronic obstructive pulmonary disease, chronic obstructive lung disease,
      chronic obstructive airway disease]
    course: lasting
    phenotypes: [506, 1192]
    include: {255573: COPD, 257004: COPD flare, 4115044: infective COPD flare, 261325: emphysema,
      258780: bronchitis with emphysema, 255841: chronic bronchitis}
    forms: [259043, 46270376]
  copd_exacerbation:
    name: COPD exacerbation
    aliases: [exacerbation of COPD, acute exacerbation of COPD, AECOPD, COPD flare, COPD exac,
      exacerbation of chronic obstructive pulmonary disease]
    course: acute
    include: {257004: COPD exacerbation}
  emphysema:
    course: lasting
    include: {261325: emphysema}
  chronic_lung_disease:
    aliases: [chronic pulmonary disease]
    course: lasting
    parts: [copd, bronchiectasis, interstitial_lung_disease]
    include: {4186898: chronic lung disease}
  bronchiectasis:
    course: lasting
    include: {256449: bronchiectasis}
  interstitial_lung_disease:
    aliases: [ILD]
    course: lasting
    phenotypes: [1272]
    parts: [pulmonary_fibrosis]
    include: {4119786: interstitial lung disease}
    forms: [435849, 435853]
    exclude: {4195694: ARDS, 438791: congestion of the lungs, 258180: Gram-negative pneumonia,
      4006969: acute disease of the airways}
  pulmonary_fibrosis:
    course: lasting
    include: {4197819: pulmonary fibrosis}
    forms: [253797]
  sarcoidosis:
    aliases: [sarcoid]
    course: lasting
    include: {438688: sarcoidosis}
  respiratory_failure:
    course: acute
    phenotypes: [358]
    parts: [acute_respiratory_failure]
    include: {4256228: respiratory failure}
    forms: [314971, 37395564]
  hypoxemia:
    aliases: [hypoxia, hypoxic, hypoxemic]
    course: acute
    include: {437390: low blood oxygen, 4306572: hypoxia}
  acute_respiratory_failure:
    course: acute
    phenotypes: [802]
    include: {319049: acute respiratory failure}
    forms: [312940, 36716978, 37016114, 46271075]
  acute_respiratory_distress_syndrome:
    aliases: [ARDS]
    course: acute
    include: {4195694: acute respiratory distress syndrome}
  pleural_effusion:
    course: acute
    include: {254061: pleural effusion}
    forms: [254390]
  pneumothorax:
    aliases: [PTX, collapsed lung]
    course: acute
    include: {253796: pneumothorax}
    forms: [255302, 40479583]
  pulmonary_edema:
    course: acute
    include: {4078925: pulmonary edema}
  sleep_apnea:
    course: lasting
    parts: [obstructive_sleep_apnea]
    include: {313459: sleep apnea}
    forms: [434172, 439150, 439794, 4044240, 43022069]
  obstructive_sleep_apnea:
    aliases: [OSA, obstructive sleep apnea syndrome]
    course: lasting
    include: {442588: obstructive sleep apnea}
  allergic_rhinitis:
    aliases: [hay fever]
    course: lasting
    phenotypes: [508]
    include: {257007: allergic rhinitis}
    forms: [256439, 443558, 4048171, 4280726, 40481374, 40486433]

  # Infections
  pneumonia:
    aliases: [PNA, lung infection]
    course: acute
    include: {255848: pneumonia, 257315: bacterial pneumonia, 261326: viral pneumonia, 261324: streptococcal pneumonia,
      438350: pneumonia}
    forms: [252548, 252552, 252655, 253790, 254576, 254677, 256723, 257908, 258180, 258333, 259048, 259852, 259992,
      260430, 261053, 436145, 439857, 440431, 4112820, 4174281, 4299862, 40479642, 40480033, 40481335, 46270027,
      46274035]
  aspiration_pneumonia:
    aliases: [aspiration PNA]
    course: acute
    include: {252663: inflamed lungs from inhaled food or vomit, 4187218: inflamed lungs from something inhaled}
    alone: [4187218]
  acute_bronchitis:
    course: acute
    include: {260139: acute bronchitis}
  bronchiolitis:
    course: acute
    include: {4165112: bronchiolitis}
    forms: [254058, 260125]
  upper_respiratory_infection:
    aliases: [upper respiratory tract infection, URTI, URI]
    course: acute
    include: {4181583: upper respiratory infection, 260427: common cold}
    forms: [28060, 257011, 258453, 4112343, 4294548, 40481087]
  sinusitis:
    aliases: [sinus infection, rhinosinusitis]
    course: acute
    phenotypes: [368]
    include: {4283893: sinusitis, 260123: acute sinusitis, 257012: chronic sinusitis, 40481087: viral sinusitis,
      4294548: acute bacterial sinusitis}
    forms: [134661, 134668, 139841, 141056, 4230641]
  pharyngitis:
    course: acute
    include: {4226263: pharyngitis, 28060: strep throat}
    forms: [4112343]
  strep_throat:
    aliases: [strep pharyngitis, streptococcal pharyngitis, streptococcal sore throat]
    course: acute
    include: {28060: strep throat}
  otitis_media:
    aliases: [middle ear infection]
    course: acute
    phenotypes: [372]
    include: {372328: otitis media}
    forms: [372330, 373784, 374948, 375281, 375827, 379028, 381028, 381301, 381592]
  influenza:
    aliases: [flu]
    course: acute
    phenotypes: [72]
    include: {4266367: influenza}
    forms: [256723, 320752]
  covid_19:
    name: COVID-19
    aliases: [COVID, COVID19, SARS-CoV-2 infection, COVID-19 infection, COVID infection]
    course: acute
    phenotypes: [44]
    include: {37311061: COVID-19}
  rsv_infection:
    name: RSV infection
    aliases: [RSV, respiratory syncytial virus infection]
    course: acute
    phenotypes: [580]
    include: {437222: RSV infection}
    forms: [254058, 436145]
  tuberculosis:
    aliases: [TB]
    course: acute
    phenotypes: [30]
    include: {434557: tuberculosis}
    forms: [73686, 253954, 260315]
  sepsis:
    course: acute
    phenotypes: [1176]
    parts: [septic_shock]
    include: {132797: sepsis, 40493038: Gram-negative sepsis, 40487059: staphylococcal sepsis}
    forms: [37394658, 40486059, 40486631, 40487064, 40489907, 40489908, 40489910, 40489912, 40489979, 40491960,
      40491961, 40493415]
  septic_shock:
    course: acute
    include: {196236: septic shock}
  bacteremia:
    aliases: [bacteremic]
    course: acute
    include: {132736: bacteremia}
  urinary_tract_infection:
    aliases: [UTI, urinary infection]
    course: acute
    phenotypes: [410, 1186]
    parts: [pyelonephritis]
    include: {81902: urinary tract infection, 4116491: E. coli urinary tract infection,
      4056621: recurrent urinary tract infection, 194081: acute cystitis}
    forms: [74415, 195588]
  pyelonephritis:
    aliases: [pyelo, kidney infection]
    course: acute
    include: {198199: pyelonephritis}
    forms: [194685, 196735, 197035, 199872, 201908, 4280571]
  cellulitis:
    course: acute
    include: {435613: cellulitis}
    forms: [74114, 75337, 78219, 136496, 197950, 759852, 759860, 4066371, 4246395]
  fourniers_gangrene:
    name: Fournier's gangrene
    course: acute
    include: {4161947: Fournier's gangrene}
  osteomyelitis:
    course: acute
    include: {141663: osteomyelitis}
    forms: [133002, 133003, 133853, 134137, 134141, 134735, 135350, 137077, 137367, 137648, 140191, 141666, 141944,
      195901]
  meningitis:
    course: acute
    include: {435785: meningitis}
    forms: [432310]
  encephalitis:
    course: acute
    phenotypes: [544]
    include: {378143: encephalitis}
    forms: [379792]
  clostridioides_difficile_infection:
    name: C. difficile infection
    aliases: [Clostridium difficile infection, C diff, CDI, cdiff, C. diff, C. difficile, C difficile,
      C. diff infection, C diff infection, C. difficile infection, C difficile infection, Clostridium difficile,
      Clostridioides difficile]
    course: acute
    include: {193688: C. difficile infection}
    forms: [4307981]
  mrsa_infection:
    name: MRSA infection
    aliases: [MRSA]
    course: acute
    phenotypes: [598]
    include: {440940: MRSA infection}
    forms: [40491960, 46270027]
  surgical_site_infection:
    aliases: [surgical wound infection, postoperative wound infection]
    course: acute
    phenotypes: [852]
    include: {4237450: surgical site infection}
  shingles:
    aliases: [herpes zoster, zoster]
    course: acute
    include: {443943: shingles}
    forms: [138682, 372828, 373412, 376028, 436336, 437489, 438961]
  candidiasis:
    aliases: [candida infection]
    course: acute
    include: {433968: candidiasis}
    forms: [28974, 29735, 80951, 133414, 260041, 372247, 433415, 438077, 4084966]
  genital_candidiasis:
    aliases: [genital yeast infection, genital mycotic infection, genital thrush, genital fungal infection]
    course: acute
    include: {4084966: genital candidiasis, 80951: urogenital candidiasis, 198363: of the vagina, 444106: of the vulva,
      4199600: candidal balanitis}
  vaginal_candidiasis:
    aliases: [vaginal yeast infection, vaginal thrush, vulvovaginal candidiasis]
    course: acute
    sex: female
    include: {198363: candidiasis of the vagina, 444106: candidiasis of the vulva}
  hiv_infection:
    name: HIV infection
    aliases: [HIV, human immunodeficiency virus, human immunodeficiency virus infection, HIV-positive, HIV/AIDS,
      HIV seropositivity, HIV+, HIV disease, HIV or AIDS, human immunodeficiency virus positive, HIV seropositive]
    course: lasting
    phenotypes: [36, 590]
    include: {439727: HIV infection}
    forms: [432554]
  hepatitis_a:
    name: hepatitis A
    aliases: [hep A, HAV infection]
    course: acute
    phenotypes: [1222]
    include: {4223947: hepatitis A}
  hepatitis_b:
    name: hepatitis B
    aliases: [HBV infection, HBV, hep B, hepatitis B infection, hepatitis B virus, hepatitis B virus infection]
    course: lasting
    phenotypes: [666]
    include: {4281232: hepatitis B}
    forms: [198683, 439674, 439675, 4308946]
  hepatitis_c:
    name: hepatitis C
    aliases: [HCV infection, HCV, hep C, hepatitis C infection, hepatitis C virus, hepatitis C virus infection]
    course: lasting
    phenotypes: [490]
    include: {197494: hepatitis C}
    forms: [192242, 198964, 439672, 763021]
  viral_hepatitis:
    course: lasting
    parts: [hepatitis_a, hepatitis_b, hepatitis_c]
    include: {4291005: viral hepatitis}
  cytomegalovirus_infection:
    aliases: [CMV infection]
    course: acute
    include: {440032: cytomegalovirus infection}
  lyme_disease:
    name: Lyme disease
    aliases: [Lyme, Lyme borreliosis]
    course: acute
    include: {440638: Lyme disease}
  malaria:
    course: acute
    include: {438067: malaria}
  pertussis:
    aliases: [whooping cough]
    course: acute
    include: {257778: pertussis}
  gonorrhea:
    course: acute
    include: {433417: gonorrhea}
  chlamydia:
    aliases: [chlamydia infection]
    course: acute
    include: {437221: chlamydia, 79732: genital or urinary chlamydia}
  infection:
    aliases: [infectious disease]
    course: acute
    parts: [pneumonia, upper_respiratory_infection, influenza, covid_19, rsv_infection, tuberculosis, sepsis,
      bacteremia, urinary_tract_infection, pyelonephritis, cellulitis, osteomyelitis,
      clostridioides_difficile_infection, mrsa_infection, surgical_site_infection, shingles, candidiasis, hiv_infection,
      viral_hepatitis, cytomegalovirus_infection, lyme_disease, malaria, pertussis, gonorrhea, chlamydia]
    include: {432250: infection}

  # Kidneys and urinary tract
  chronic_kidney_disease:
    aliases: [CKD, chronic renal disease, chronic renal insufficiency, chronic renal impairment, chronic renal failure,
      chronic kidney failure]
    course: lasting
    phenotypes: [964]
    parts: [stage_3_chronic_kidney_disease, stage_4_chronic_kidney_disease, end_stage_kidney_disease]
    include: {46271022: chronic kidney disease, 443614: stage 1 chronic kidney disease,
      443601: stage 2 chronic kidney disease, 443611: stage 5 chronic kidney disease}
    forms: [443961, 43021852, 43531578, 44782429, 44782690, 44784621, 45768812]
  anemia_of_chronic_kidney_disease:
    aliases: [anemia of CKD, anemia in CKD, renal anemia]
    course: lasting
    include: {45768812: anemia in chronic kidney disease, 443961: anemia of chronic kidney failure,
      37395652: anemia in stage 5, 37398911: anemia in stage 4}
  stage_1_chronic_kidney_disease:
    aliases: [stage 1 CKD, CKD stage 1, CKD1, CKD 1]
    course: lasting
    include: {443614: stage 1 chronic kidney disease}
  stage_2_chronic_kidney_disease:
    aliases: [stage 2 CKD, CKD stage 2, CKD2, CKD 2]
    course: lasting
    include: {443601: stage 2 chronic kidney disease}
  stage_3_chronic_kidney_disease:
    aliases: [stage 3 CKD, CKD stage 3, chronic kidney disease stage 3, CKD3, CKD 3, CKD III, CKD stage III,
      stage III CKD, CKD G3]
    course: lasting
    include: {443597: stage 3 chronic kidney disease}
  stage_4_chronic_kidney_disease:
    aliases: [stage 4 CKD, CKD stage 4, chronic kidney disease stage 4, CKD4, CKD 4, CKD IV, CKD stage IV, stage IV CKD,
      CKD G4]
    course: lasting
    include: {443612: stage 4 chronic kidney disease}
  stage_5_chronic_kidney_disease:
    aliases: [stage 5 CKD, CKD stage 5, chronic kidney disease stage 5, CKD5, CKD 5, CKD V, CKD stage V, stage V CKD,
      CKD G5]
    course: lasting
    parts: [end_stage_kidney_disease]
    include: {443611: stage 5 chronic kidney disease}
  stage_3_to_4_chronic_kidney_disease:
    name: stage 3-4 chronic kidney disease
    aliases: [CKD 3-4, CKD stage 3-4, stage 3-4 CKD]
    course: lasting
    parts: [stage_3_chronic_kidney_disease, stage_4_chronic_kidney_disease]
  stage_3_to_5_chronic_kidney_disease:
    name: stage 3-5 chronic kidney disease
    aliases: [CKD 3-5, CKD3-5, CKD stage 3-5, CKD stages 3 to 5, stage 3-5 CKD]
    course: lasting
    parts: [stage_3_chronic_kidney_disease, stage_4_chronic_kidney_disease, stage_5_chronic_kidney_disease,
      end_stage_kidney_disease]
  stage_4_to_5_chronic_kidney_disease:
    name: stage 4-5 chronic kidney disease
    aliases: [CKD 4-5, CKD4-5, CKD stage 4-5, CKD stages 4 to 5, stage 4-5 CKD]
    course: lasting
    parts: [stage_4_chronic_kidney_disease, stage_5_chronic_kidney_disease, end_stage_kidney_disease]
  end_stage_kidney_disease:
    name: end-stage kidney disease
    aliases: [end-stage renal disease, ESRD, ESKD, end-stage renal failure, ESRF]
    course: lasting
    phenotypes: [484]
    include: {193782: end-stage kidney disease}
  acute_kidney_injury:
    aliases: [AKI, acute renal failure, acute kidney failure, acute renal injury]
    course: acute
    phenotypes: [362, 898]
    include: {197320: acute kidney injury, 444044: acute tubular necrosis,
      432961: papillary necrosis with kidney failure}
  kidney_failure:
    aliases: [renal failure]
    course: acute
    parts: [acute_kidney_injury, stage_5_chronic_kidney_disease]
    include: {192359: kidney failure, 198185: chronic kidney failure}
  renal_impairment:
    aliases: [renal insufficiency, renal dysfunction, impaired renal function, kidney impairment, kidney dysfunction,
      impaired kidney function, kidney insufficiency]
    course: lasting
    parts: [chronic_kidney_disease, kidney_failure]
    include: {4030518: renal impairment}
  kidney_disease:
    aliases: [renal disease, kidney disorder, renal disorder, nephropathy, kidney problems, renal problems]
    course: lasting
    parts: [renal_impairment, diabetic_kidney_disease, nephrotic_syndrome, glomerulonephritis, lupus_nephritis]
    include: {198124: "kidney disease, not further described"}
    alone: [198124]
  nephrotic_syndrome:
    aliases: [nephrotic]
    course: lasting
    include: {195314: nephrotic syndrome}
    forms: [192364, 194405, 197319]
  glomerulonephritis:
    course: lasting
    include: {4263367: glomerulonephritis}
    forms: [194405, 196464, 197319, 312358, 433257, 435308, 435320, 442075]
  iga_nephropathy:
    name: IgA nephropathy
    aliases: [IgAN]
    course: lasting
    include: {4128061: IgA nephropathy}
  lupus_nephritis:
    course: lasting
    phenotypes: [668]
    include: {4285717: lupus nephritis}
  proteinuria:
    aliases: [proteinuric]
    course: lasting
    include: {75650: proteinuria, 4168705: albuminuria, 4195061: microalbuminuria}
    forms: [45757499, 45769905]
  kidney_stones:
    aliases: [nephrolithiasis, renal stones, renal calculi]
    course: acute
    phenotypes: [502]
    include: {201620: kidney stones}
  hematuria:
    course: acute
    phenotypes: [348]
    include: {437038: hematuria}
    forms: [75004, 78472, 79864]
  urinary_retention:
    course: acute
    include: {192450: urinary retention}
  urinary_incontinence:
    course: lasting
    phenotypes: [342]
    include: {197672: urinary incontinence}
    forms: [193326, 195007, 197378, 443524, 40480232]
  benign_prostatic_hyperplasia:
    aliases: [BPH, enlarged prostate, benign prostatic hypertrophy, prostatic hyperplasia, prostatic hypertrophy]
    course: lasting
    sex: male
    include: {198803: benign prostatic hyperplasia, 197032: overgrowth of the prostate}
    forms: [201072, 443211, 40481080]
  prostatitis:
    course: acute
    sex: male
    include: {194997: prostatitis}
    forms: [193522]
  erectile_dysfunction:
    aliases: [impotence]
    course: lasting
    sex: male
    include: {76161: impotence with a physical cause}
  male_infertility:
    course: lasting
    sex: male
    include: {198197: male infertility}

  # Gut and liver
  gi_bleed:
    name: gastrointestinal bleeding
    aliases: [GI bleeding, GI bleed, gastrointestinal bleed, gastrointestinal hemorrhage, GI hemorrhage, GIB]
    course: acute
    phenotypes: [482, 888]
    include: {192671: gastrointestinal bleeding, 4291649: upper gastrointestinal bleeding, 26727: vomiting blood,
      4103703: black stools, 443530: blood in the stools, 28779: bleeding varices of the esophagus}
    forms: [193249, 194395, 197018, 197925, 198801, 201885, 433515, 434402, 436148, 437021, 437027, 437323, 443779,
      4112183, 4232181, 4245614, 4318535]
  upper_gi_bleed:
    name: upper gastrointestinal bleeding
    aliases: [upper GI bleed, upper GI bleeding, upper gastrointestinal bleed, upper gastrointestinal hemorrhage, UGIB,
      UGI bleed, upper GIB]
    course: acute
    include: {4291649: upper gastrointestinal bleeding, 26727: vomiting blood, 4103703: black stools,
      28779: bleeding varices of the esophagus}
  peptic_ulcer:
    aliases: [peptic ulcer disease, PUD, peptic ulceration, gastroduodenal ulcer]
    course: acute
    include: {4027663: peptic ulcer, 4265600: stomach ulcer, 4198381: duodenal ulcer}
    forms: [23808, 194680, 195584, 195851, 197018, 198801, 200769, 201885, 433515, 434402, 436148, 437021, 437323,
      438469, 438795, 443779, 4101104, 4150681, 4173408, 4232181, 4248429]
  gastroesophageal_reflux:
    aliases: [GERD, GORD, acid reflux, gastroesophageal reflux disease, gastro-oesophageal reflux disease,
      reflux disease]
    course: lasting
    phenotypes: [1178]
    include: {318800: gastroesophageal reflux, 30437: reflux with esophagitis, 4144111: gastroesophageal reflux}
  gastritis:
    course: acute
    phenotypes: [500]
    include: {201340: gastritis}
    forms: [192667, 193249, 195300, 195306, 199866, 201059]
  eosinophilic_esophagitis:
    aliases: [EoE]
    course: lasting
    phenotypes: [446]
    include: {27918: eosinophilic esophagitis}
  barretts_esophagus:
    name: Barrett's esophagus
    aliases: [Barrett's]
    course: lasting
    include: {443344: Barrett's esophagus}
  esophageal_varices:
    course: lasting
    include: {24966: esophageal varices}
    forms: [28779, 4109883, 4112183]
  variceal_bleeding:
    aliases: [variceal bleed, variceal hemorrhage, esophageal variceal bleeding, bleeding esophageal varices]
    course: acute
    include: {28779: bleeding varices of the esophagus,
      4112183: "bleeding varices of the esophagus, from another disease"}
  inflammatory_bowel_disease:
    aliases: [IBD]
    course: lasting
    phenotypes: [1180]
    parts: [crohns_disease, ulcerative_colitis]
    include: {4074815: inflammatory bowel disease}
  crohns_disease:
    name: Crohn's disease
    aliases: [Crohn's, Crohn disease]
    course: lasting
    phenotypes: [198]
    include: {201606: Crohn's disease, 195585: Crohn's disease of the small bowel,
      46269889: complication of Crohn's disease}
  ulcerative_colitis:
    aliases: [UC]
    course: lasting
    phenotypes: [458, 860]
    include: {81893: ulcerative colitis, 46273477: complication of ulcerative colitis, 75580: ulcerative proctitis}
    forms: [77317, 194077, 40482241]
  irritable_bowel_syndrome:
    aliases: [IBS]
    course: lasting
    include: {75576: irritable bowel syndrome}
  celiac_disease:
    aliases: [celiac, celiac sprue]
    course: lasting
    include: {194992: celiac disease}
  diverticular_disease:
    course: lasting
    parts: [diverticulitis]
    include: {4266809: diverticular disease}
    forms: [81611, 193252, 194395, 4164898, 4173243]
  diverticulitis:
    course: acute
    phenotypes: [662]
    include: {4260535: diverticulitis of the large bowel, 193239: diverticulitis of the small bowel}
    forms: [77025]
  appendicitis:
    course: acute
    phenotypes: [234]
    include: {440448: appendicitis}
    forms: [196149, 441604, 4310400]
  bowel_obstruction:
    aliases: [intestinal obstruction]
    course: acute
    include: {193518: bowel obstruction}
    forms: [192357, 192953, 197593, 443788]
  gastrointestinal_perforation:
    aliases: [GI perforation]
    course: acute
    include: {4202064: gastrointestinal perforation}
    forms: [193242, 194680, 4150681, 4173408]
  gastroenteritis:
    course: acute
    include: {4101468: gastroenteritis}
    forms: [443406]
  constipation:
    aliases: [constipated]
    course: lasting
    phenotypes: [450]
    include: {75860: constipation}
    forms: [4070750]
  diarrhea:
    course: acute
    phenotypes: [4, 488, 884]
    include: {196523: diarrhea, 4134607: diarrheal illness}
    forms: [80141, 4341247]
  hemorrhoids:
    course: lasting
    include: {195562: hemorrhoids}
    forms: [195294, 201045]
  gallstones:
    aliases: [cholelithiasis, gall stones]
    course: lasting
    include: {196456: gallstones, 4145627: stone in the bile tract}
    forms: [201070, 443792, 444367, 444420]
  cholecystitis:
    course: acute
    include: {192956: cholecystitis}
    forms: [198809, 201070, 444420]
  pancreatitis:
    course: acute
    parts: [acute_pancreatitis, chronic_pancreatitis]
    include: {4192640: pancreatitis}
  acute_pancreatitis:
    course: acute
    include: {199074: acute pancreatitis}
    forms: [4340493]
  chronic_pancreatitis:
    course: lasting
    include: {195596: chronic pancreatitis}
    forms: [4340964]
  liver_disease:
    aliases: [hepatic disease, liver disorder, hepatic disorder, liver problems]
    course: lasting
    parts: [cirrhosis, liver_failure, fatty_liver_disease, hepatitis_b, hepatitis_c, autoimmune_hepatitis,
      portal_hypertension]
    include: {194984: liver disease}
    forms: [194990, 196029, 196455, 200451, 200763, 201343, 201612, 201901, 4246127, 4291005, 4340383, 46269835]
  cirrhosis:
    aliases: [liver cirrhosis, cirrhotic, hepatic cirrhosis]
    course: lasting
    phenotypes: [626, 710]
    include: {4064161: cirrhosis, 196463: alcoholic cirrhosis, 194692: non-alcoholic cirrhosis,
      192675: biliary cirrhosis}
    forms: [46269816]
  alcoholic_liver_disease:
    aliases: [alcohol-related liver disease, alcohol-associated liver disease, EtOH liver disease]
    course: lasting
    include: {201612: liver damage from alcohol, 196463: alcoholic cirrhosis, 4340383: alcoholic hepatitis,
      201343: acute alcoholic liver disease}
  liver_failure:
    aliases: [hepatic failure]
    course: acute
    phenotypes: [658, 936]
    include: {4245975: liver failure, 4029488: hepatic encephalopathy, 377604: hepatic coma, 4337543: dead liver tissue}
    forms: [4340386]
    alone: [377604]
  hepatic_impairment:
    aliases: [hepatic insufficiency, hepatic dysfunction, liver dysfunction, liver impairment, liver insufficiency,
      impaired liver function, impaired hepatic function]
    course: lasting
    parts: [cirrhosis, liver_failure]
  hepatic_encephalopathy:
    course: acute
    include: {4029488: hepatic encephalopathy, 377604: hepatic coma}
  fatty_liver_disease:
    aliases: [fatty liver, hepatic steatosis]
    course: lasting
    parts: [nonalcoholic_fatty_liver_disease]
    include: {4059290: fatty liver disease}
  nonalcoholic_fatty_liver_disease:
    aliases: [NAFLD, non-alcoholic fatty liver disease, MASLD]
    course: lasting
    include: {4026131: nonalcoholic fatty liver disease, 40484532: NASH, 4059290: "fatty liver, not further described",
      201613: chronic liver disease not from alcohol}
    alone: [201613, 4059290]
  nonalcoholic_steatohepatitis:
    aliases: [NASH, MASH, non-alcoholic steatohepatitis]
    course: lasting
    include: {40484532: NASH}
  autoimmune_hepatitis:
    aliases: [AIH]
    course: lasting
    phenotypes: [230]
    include: {200762: autoimmune hepatitis}
  primary_biliary_cholangitis:
    aliases: [PBC, primary biliary cirrhosis]
    course: lasting
    include: {4135822: primary biliary cholangitis}
  primary_sclerosing_cholangitis:
    aliases: [PSC]
    course: lasting
    phenotypes: [624]
    include: {4058821: primary sclerosing cholangitis}
  portal_hypertension:
    aliases: [portal HTN]
    course: lasting
    include: {192680: portal hypertension}
  ascites:
    course: lasting
    include: {200528: ascites}
    forms: [192735, 46269816, 46269835]

  # Brain and nerves
  dementia:
    course: lasting
    slow: true
    phenotypes: [864]
    parts: [alzheimers_disease, vascular_dementia]
    include: {4182210: dementia, 375791: senile dementia, 374888: dementia in another disease,
      380701: Lewy body disease, 4043378: frontotemporal dementia}
    forms: [376946, 377527, 379784, 380986, 381832, 436092, 43530666]
  alzheimers_disease:
    name: Alzheimer's disease
    aliases: [Alzheimer's, Alzheimer's dementia, Alzheimer disease]
    course: lasting
    slow: true
    phenotypes: [100]
    include: {378419: Alzheimer's disease, 4043241: early familial Alzheimer's disease}
  vascular_dementia:
    course: lasting
    slow: true
    include: {443605: vascular dementia}
    forms: [376094, 439276, 4100252]
  mild_cognitive_impairment:
    aliases: [MCI]
    course: lasting
    slow: true
    include: {439795: mild cognitive impairment, 4297400: mild cognitive disorder}
  cognitive_impairment:
    aliases: [cognitively impaired, impaired cognition, cognitive dysfunction, cognitive deficit]
    course: lasting
    parts: [dementia, mild_cognitive_impairment]
    include: {443432: cognitive impairment}
  delirium:
    aliases: [delirious]
    course: acute
    include: {373995: delirium}
    forms: [376094, 376946, 377830, 381832]
  altered_mental_status:
    aliases: [AMS]
    course: acute
    include: {436222: altered mental status}
  encephalopathy:
    aliases: [encephalopathic]
    course: acute
    include: {372887: "encephalopathy or brain disorder, not further described", 4029488: hepatic encephalopathy}
    forms: [312938, 372892, 373764]
    alone: [372887]
  parkinsons_disease:
    name: Parkinson's disease
    aliases: [Parkinson's, Parkinson disease]
    course: lasting
    slow: true
    phenotypes: [552]
    include: {381270: Parkinson's disease}
  multiple_sclerosis:
    course: lasting
    phenotypes: [1026]
    include: {374919: multiple sclerosis}
  amyotrophic_lateral_sclerosis:
    aliases: [ALS, Lou Gehrig's disease]
    course: lasting
    include: {373182: amyotrophic lateral sclerosis}
  epilepsy:
    aliases: [epileptic, seizure disorder]
    course: lasting
    include: {380378: epilepsy, 374924: generalized convulsive epilepsy, 376680: generalized non-convulsive epilepsy,
      374915: focal epilepsy, 4029498: seizure disorder}
    forms: [137613, 373748, 374023, 4332304, 40483317, 40483585]
  seizure:
    aliases: [convulsion]
    course: acute
    phenotypes: [254]
    parts: [epilepsy]
    include: {377091: seizure}
    forms: [374168, 444413, 4236312]
  migraine:
    aliases: [migraine headache, migraineur]
    course: lasting
    phenotypes: [524, 856]
    include: {318736: migraine, 381549: migraine with aura, 378735: migraine without aura}
    forms: [376394, 377844, 379806, 443615, 443616, 43530652]
  peripheral_neuropathy:
    course: lasting
    phenotypes: [236]
    include: {4174262: polyneuropathy, 375806: peripheral neuropathy of unknown cause, 4027396: peripheral neuritis,
      4175154: "disorder of the peripheral nerves, not further described"}
    forms: [373470, 374032, 376112, 376686, 378140, 378421, 380394, 381551, 37017432]
    alone: [4175154]
  neuropathy:
    course: lasting
    parts: [peripheral_neuropathy, diabetic_neuropathy]
    include: {4301699: neuropathy}
  guillain_barre_syndrome:
    name: Guillain-Barre syndrome
    aliases: [Guillain-Barré syndrome, Guillain-Barre, Guillain Barré]
    course: acute
    phenotypes: [1080]
    include: {4164770: Guillain-Barre syndrome, 374925: acute infective polyneuritis, 4070552: Miller Fisher syndrome}
  bells_palsy:
    name: Bell's palsy
    aliases: [facial palsy]
    course: acute
    phenotypes: [630, 1078]
    include: {4091559: facial palsy}
    exclude: {4048018: facial palsy from birth}
  myasthenia_gravis:
    aliases: [myasthenia]
    course: lasting
    include: {76685: myasthenia gravis}
    forms: [4215003]
  transverse_myelitis:
    course: acute
    include: {139803: transverse myelitis, 443904: transverse myelopathy}
  optic_neuritis:
    course: acute
    phenotypes: [238]
    include: {374954: optic neuritis}
    forms: [379818, 435269]
  cerebral_palsy:
    course: lasting
    include: {4134120: cerebral palsy}
    forms: [134031, 375525, 442543]
  traumatic_brain_injury:
    aliases: [TBI]
    course: acute
    include: {4132546: traumatic brain injury, 4001336: concussion}
    forms: [375671, 378001]
  head_injury:
    aliases: [head trauma]
    course: acute
    parts: [traumatic_brain_injury]
    include: {375415: head injury}
  concussion:
    course: acute
    include: {4001336: concussion, 375671: concussion with loss of consciousness}
  carpal_tunnel_syndrome:
    aliases: [carpal tunnel]
    course: lasting
    include: {380094: carpal tunnel syndrome}
  restless_legs_syndrome:
    aliases: [restless legs, RLS]
    course: lasting
    include: {73754: restless legs syndrome}
  narcolepsy:
    course: lasting
    phenotypes: [574]
    include: {436100: narcolepsy}
    forms: [437854]
  insomnia:
    aliases: [sleeplessness]
    course: lasting
    phenotypes: [578]
    include: {436962: insomnia}
    forms: [434172, 43021812]

  # Mind and addiction
  depression:
    aliases: [depressive disorder]
    course: lasting
    phenotypes: [594, 928, 1020]
    parts: [major_depression, postpartum_depression]
    include: {440383: depression, 433440: dysthymia}
    forms: [438727]
  major_depression:
    aliases: [major depressive disorder, MDD]
    course: lasting
    include: {4152280: major depression, 4282096: one episode of major depression, 432285: recurrent major depression,
      432883: moderate recurrent major depression}
    forms: [432284, 433750, 433991, 435220, 438406, 438998, 440075, 4025677, 4283219]
    exclude: {436665: bipolar disorder}
  postpartum_depression:
    aliases: [postnatal depression]
    course: acute
    sex: female
    include: {4239471: postpartum depression}
  anxiety:
    course: lasting
    phenotypes: [602]
    parts: [anxiety_disorder]
    include: {441542: anxiety}
    forms: [4214746]
  anxiety_disorder:
    course: lasting
    parts: [generalized_anxiety_disorder, panic_disorder]
    include: {442077: anxiety disorder}
    forms: [381537, 440690, 4219627, 4304010]
    exclude: {436676: post-traumatic stress disorder}
  generalized_anxiety_disorder:
    aliases: [GAD]
    course: lasting
    include: {434613: generalized anxiety disorder}
  panic_disorder:
    course: lasting
    include: {436074: panic disorder}
    forms: [4147466, 4211231]
  post_traumatic_stress_disorder:
    name: post-traumatic stress disorder
    aliases: [PTSD, posttraumatic stress disorder]
    course: lasting
    include: {436676: post-traumatic stress disorder}
  obsessive_compulsive_disorder:
    name: obsessive-compulsive disorder
    aliases: [OCD]
    course: lasting
    phenotypes: [1348]
    include: {440374: obsessive-compulsive disorder}
    exclude: {37110473: compulsions from a drug}
  psychosis:
    aliases: [psychotic disorder, psychotic illness]
    course: lasting
    phenotypes: [572]
    parts: [schizophrenia, schizoaffective_disorder]
    include: {436073: psychosis}
    forms: [375229, 432590]
  schizophrenia:
    aliases: [schizophrenic]
    course: lasting
    include: {435783: schizophrenia, 436944: chronic paranoid schizophrenia, 433450: schizophrenia}
    forms: [433734, 433742, 433996, 435219, 435235, 436384, 437243, 440077, 441828, 4008566, 4194671, 4321694]
  schizoaffective_disorder:
    aliases: [schizoaffective]
    course: lasting
    include: {4286201: schizoaffective disorder}
    forms: [432597, 432865, 435236]
  bipolar_disorder:
    aliases: [bipolar, bipolar affective disorder, manic depression, BPAD]
    course: lasting
    phenotypes: [576]
    include: {436665: bipolar disorder}
    forms: [372599, 432290, 435226, 437528, 439245, 439253, 439256, 440078, 441834, 441836, 4154283, 4283219]
  adhd:
    name: ADHD
    aliases: [attention deficit hyperactivity disorder]
    course: lasting
    phenotypes: [588]
    include: {438409: ADHD}
    forms: [440086]
  autism:
    aliases: [autism spectrum disorder, autistic]
    course: lasting
    include: {439776: autism}
    forms: [439703]
  intellectual_disability:
    aliases: [mental retardation]
    course: lasting
    phenotypes: [406]
    include: {40277917: intellectual disability}
    forms: [432898, 436682, 436803, 438733]
  eating_disorder:
    course: lasting
    parts: [anorexia_nervosa]
    include: {439002: eating disorder, 438407: bulimia}
  anorexia_nervosa:
    course: lasting
    phenotypes: [1340]
    include: {436675: anorexia nervosa}
    forms: [4300305]
  personality_disorder:
    course: lasting
    include: {441838: personality disorder}
    forms: [434626, 440080]
  mood_disorder:
    aliases: [affective disorder]
    course: lasting
    parts: [depression, bipolar_disorder]
    include: {444100: mood disorder}
  psychiatric_disorder:
    aliases: [psychiatric disease, psychiatric illness, psychiatric condition, psychiatric diagnosis, mental illness,
      mental health condition, mental health disorder, mental disorder, mental disease, psychiatric problems]
    course: lasting
    parts: [mood_disorder, anxiety_disorder, post_traumatic_stress_disorder, obsessive_compulsive_disorder, psychosis,
      schizophrenia, schizoaffective_disorder, eating_disorder, personality_disorder, adhd]
    include: {432586: "mental disorder, not further described"}
    alone: [432586]
  suicidal_ideation:
    aliases: [suicidal thoughts, suicide ideation]
    course: acute
    include: {4273391: suicidal ideation, 4021339: feeling suicidal}
  suicide_attempt:
    aliases: [attempted suicide]
    course: acute
    include: {4219484: suicide attempt}
  substance_use_disorder:
    aliases: [SUD, substance abuse or dependence, drug or alcohol abuse, alcohol or drug abuse,
      alcohol or substance abuse, drug or alcohol dependence, alcohol or drug dependence, substance abuse,
      alcohol and/or drug abuse, drug and/or alcohol abuse, alcohol or drug addiction, drug or alcohol addiction,
      alcoholism or drug abuse, substance or alcohol abuse, substance dependence or abuse,
      alcohol or drug abuse or dependence, drug or alcohol abuse or dependence, substance misuse, drug/alcohol abuse,
      alcohol/drug abuse, drug and alcohol abuse, alcohol and drug abuse]
    course: lasting
    parts: [alcohol_use_disorder, opioid_use_disorder]
    include: {4279309: substance abuse, 440069: drug dependence}
    forms: [432303, 434327, 436954, 440387, 443236, 4145220, 43530681]
    exclude: {4209423: nicotine dependence, 437264: tobacco dependence}
  alcohol_use_disorder:
    aliases: [alcoholism, AUD, alcohol abuse or dependence, alcohol addiction, alcohol abuse, alcohol misuse,
      EtOH abuse, alcohol dependence or abuse, EtOH use disorder]
    course: lasting
    phenotypes: [1360]
    include: {433753: alcohol abuse, 435243: alcohol dependence, 4218106: alcoholism, 375519: alcohol withdrawal}
    forms: [377830, 436953, 437257, 439005]
  alcohol_dependence:
    course: lasting
    include: {435243: alcohol dependence, 4218106: alcoholism}
  alcohol_withdrawal:
    course: acute
    include: {375519: alcohol withdrawal, 377830: alcohol withdrawal delirium}
  alcohol_intoxication:
    aliases: [EtOH intoxication]
    course: acute
    include: {4104431: alcohol intoxication}
  drug_use_disorder:
    aliases: [drug abuse, drug abuse or dependence, drug addiction, illicit drug abuse, drug dependence or abuse]
    course: lasting
    parts: [opioid_use_disorder]
    include: {436954: drug abuse, 440069: drug dependence}
    forms: [432303, 434327]
    exclude: {4209423: nicotine dependence, 437264: tobacco dependence, 433753: alcohol abuse,
      435243: alcohol dependence}
  opioid_use_disorder:
    aliases: [OUD, opioid addiction, opioid abuse or dependence]
    course: lasting
    phenotypes: [586]
    include: {438120: opioid dependence, 438130: opioid abuse}
  smoking:
    aliases: [smoker, tobacco use, tobacco user, tobacco smoking, cigarette smoking, cigarette smoker, tobacco smoker]
    course: lasting
    phenotypes: [1166]
    parts: [daily_smoking]
    include: {4209423: nicotine dependence, 437264: tobacco dependence, 4058137: trying to stop smoking,
      2101895: "current smoker, as a quality measure", 4298794: smoker, 37395605: occasional smoker,
      45884037: current some day smoker, 45884038: heavy smoker, 45878118: light smoker,
      45881518: "smoker, current status unknown"}
    exclude: {3654548: nicotine dependence that has ended, 4103418: tobacco dependence that has ended}
  former_smoking:
    aliases: [former smoker, ex-smoker, past smoker]
    course: lasting
    include: {43530634: past use of tobacco, 3654548: nicotine dependence that has ended,
      4103418: tobacco dependence that has ended, 4310250: ex-smoker, 45765917: former user of tobacco,
      45883458: former smoker}
  ever_smoking:
    aliases: [ever smoker]
    course: lasting
    parts: [smoking, former_smoking]

  # Bones, joints and autoimmune disease
  osteoarthritis:
    aliases: [OA, degenerative joint disease]
    course: lasting
    phenotypes: [396, 1184]
    parts: [knee_osteoarthritis, hip_osteoarthritis]
    include: {80180: osteoarthritis, 72993: localized primary osteoarthritis, 80802: localized secondary osteoarthritis,
      75036: hand osteoarthritis}
    forms: [72405, 72990, 73840, 74722, 75617, 76194, 78227, 78505, 79904, 434123, 4035441, 4083695, 4103372, 4219481,
      40483794]
  knee_osteoarthritis:
    aliases: [knee OA]
    course: lasting
    include: {4079750: knee osteoarthritis}
  hip_osteoarthritis:
    aliases: [hip OA]
    course: lasting
    include: {4079749: hip osteoarthritis}
  rheumatoid_arthritis:
    aliases: [RA]
    course: lasting
    phenotypes: [196]
    include: {80809: rheumatoid arthritis, 4035611: seropositive rheumatoid arthritis,
      4083556: seronegative rheumatoid arthritis}
    forms: [78230, 81097]
  autoimmune_disease:
    aliases: [autoimmune disorder, autoimmune condition]
    course: lasting
    parts: [rheumatoid_arthritis, juvenile_idiopathic_arthritis, psoriatic_arthritis, ankylosing_spondylitis,
      systemic_lupus_erythematosus, systemic_sclerosis, sjogrens_syndrome, dermatomyositis, antiphospholipid_syndrome,
      giant_cell_arteritis, psoriasis, vitiligo, alopecia_areata, inflammatory_bowel_disease, celiac_disease,
      autoimmune_hepatitis, primary_biliary_cholangitis, multiple_sclerosis, myasthenia_gravis, type_1_diabetes,
      graves_disease, hashimotos_thyroiditis, immune_thrombocytopenia]
    include: {434621: autoimmune disease}
  arthritis:
    course: lasting
    parts: [osteoarthritis, rheumatoid_arthritis, juvenile_idiopathic_arthritis, psoriatic_arthritis]
    include: {4291025: arthritis}
  juvenile_idiopathic_arthritis:
    aliases: [JIA, juvenile rheumatoid arthritis]
    course: lasting
    phenotypes: [660]
    include: {4253901: juvenile idiopathic arthritis}
    forms: [72705, 72714, 75621, 75622]
  psoriatic_arthritis:
    aliases: [psoriatic arthropathy]
    course: lasting
    phenotypes: [748]
    include: {40319772: psoriatic arthritis, 81931: psoriasis with joint disease}
  ankylosing_spondylitis:
    aliases: [ank spond]
    course: lasting
    include: {437082: ankylosing spondylitis}
  systemic_lupus_erythematosus:
    aliases: [SLE, lupus, systemic lupus]
    course: lasting
    parts: [lupus_nephritis]
    include: {257628: systemic lupus erythematosus}
  systemic_sclerosis:
    aliases: [SSc]
    course: lasting
    include: {134442: systemic sclerosis}
    forms: [255304]
  sjogrens_syndrome:
    name: Sjogren's syndrome
    aliases: [Sjögren's syndrome, Sjogren's, Sjogren's disease]
    course: lasting
    phenotypes: [504]
    include: {254443: Sjogren's syndrome}
  dermatomyositis:
    course: lasting
    phenotypes: [454]
    include: {80182: dermatomyositis}
  vasculitis:
    course: lasting
    phenotypes: [640]
    parts: [giant_cell_arteritis]
    include: {4137275: vasculitis, 313223: granulomatosis with polyangiitis, 320749: polyarteritis nodosa}
    forms: [196431, 314659]
  giant_cell_arteritis:
    aliases: [temporal arteritis, GCA]
    course: lasting
    phenotypes: [670]
    include: {4290976: giant cell arteritis}
  antiphospholipid_syndrome:
    aliases: [APLS, antiphospholipid antibody syndrome]
    course: lasting
    phenotypes: [632]
    include: {4098292: antiphospholipid syndrome}
  behcets_disease:
    name: Behcet's disease
    aliases: [Behçet's disease, Behcet's]
    course: lasting
    include: {436642: Behcet's disease}
  fibromyalgia:
    aliases: [fibromyalgia syndrome]
    course: lasting
    include: {40405599: fibromyalgia}
  osteoporosis:
    aliases: [osteoporotic]
    course: lasting
    phenotypes: [456]
    include: {80502: osteoporosis, 80824: senile osteoporosis, 81390: idiopathic osteoporosis,
      77365: disuse osteoporosis, 45757320: osteoporosis}
    forms: [40480160]
  fracture:
    aliases: [bone fracture, broken bone]
    course: acute
    phenotypes: [990]
    parts: [hip_fracture]
    include: {75053: fracture}
    forms: [72457, 72459, 72465, 73341, 73571, 73614, 74138, 74777, 75091, 75095, 75932, 75941, 78273, 80852, 81141,
      316535, 432742, 434493, 434494, 434773, 434782, 435082, 435093, 435367, 435374, 435933, 436252, 436254, 437116,
      437402, 438887, 439166, 440543, 440853, 440856, 440865, 441142, 441422, 441427, 441974, 4013596, 4048695, 4059173,
      4066995, 4133610, 4134304, 4142905, 4237458, 4278672, 4307254, 40441585, 40479607, 40480160, 45757306, 45757307]
  hip_fracture:
    aliases: [broken hip, hip fx, fractured hip]
    course: acute
    include: {4230399: closed hip fracture, 434500: closed fracture of the femoral neck, 45763653: hip fracture}
    forms: [136834, 437117, 440556, 4009610]
  back_pain:
    aliases: [backache]
    course: lasting
    include: {134736: back pain, 194133: low back pain}
    forms: [312998, 4132891]
  low_back_pain:
    aliases: [lower back pain, LBP, lumbago]
    course: lasting
    include: {194133: low back pain}
  spinal_stenosis:
    course: lasting
    include: {77079: spinal stenosis}
    forms: [136788, 321661, 436785]
  rhabdomyolysis:
    aliases: [rhabdo]
    course: acute
    phenotypes: [218]
    include: {4345578: rhabdomyolysis, 439142: myoglobin in the urine}
  tendon_rupture:
    aliases: [ruptured tendon]
    course: acute
    include: {439907: tendon rupture without injury, 4084434: tendon rupture in the leg,
      4149245: rupture of the patellar tendon, 195632: rupture of the quadriceps tendon}
  ankle_sprain:
    aliases: [sprained ankle]
    course: acute
    include: {81151: ankle sprain}

  # Skin and allergy
  psoriasis:
    course: lasting
    phenotypes: [200]
    include: {140168: psoriasis}
    forms: [81931]
  atopic_dermatitis:
    aliases: [atopic eczema]
    course: lasting
    phenotypes: [466]
    include: {133834: atopic dermatitis}
  eczema:
    course: lasting
    parts: [atopic_dermatitis]
    include: {133835: eczema}
  contact_dermatitis:
    course: acute
    phenotypes: [384]
    include: {134438: contact dermatitis}
    forms: [136775, 443900, 444375]
  hidradenitis_suppurativa:
    aliases: [hidradenitis]
    course: lasting
    phenotypes: [564]
    include: {434119: hidradenitis suppurativa}
  rosacea:
    course: lasting
    include: {136773: rosacea}
  vitiligo:
    course: lasting
    include: {138502: vitiligo}
  alopecia_areata:
    course: lasting
    phenotypes: [480]
    include: {141933: alopecia areata}
  urticaria:
    aliases: [hives]
    course: acute
    include: {139900: urticaria}
    forms: [138501, 139902, 140803]
  pressure_ulcer:
    aliases: [pressure sore, bedsore, decubitus ulcer, pressure injury, bed sore, decub]
    course: acute
    include: {135333: pressure ulcer}
    forms: [135340, 135893, 137065, 137345, 137945, 200485, 44783163, 44783165]
  foot_ulcer:
    course: acute
    include: {74719: foot ulcer}
  stevens_johnson_syndrome:
    name: Stevens-Johnson syndrome or toxic epidermal necrolysis
    aliases: [SJS, SJS/TEN]
    course: acute
    phenotypes: [222]
    include: {35625857: Stevens-Johnson syndrome or toxic epidermal necrolysis}
  angioedema:
    aliases: [angioneurotic edema]
    course: acute
    phenotypes: [220]
    include: {432791: angioedema}
  anaphylaxis:
    aliases: [anaphylactic reaction]
    course: acute
    phenotypes: [258]
    include: {441202: anaphylaxis}
    forms: [434219]
  ingrown_nail:
    aliases: [ingrowing nail]
    course: acute
    include: {139099: ingrown nail}

  # Blood
  anemia:
    aliases: [anemic]
    course: lasting
    phenotypes: [592]
    parts: [iron_deficiency_anemia, hemolytic_anemia, aplastic_anemia]
    include: {439777: anemia, 443961: anemia of kidney failure, 432295: pernicious anemia,
      434894: anemia after acute bleeding}
    forms: [136949, 432282, 434622, 435789, 437247, 438722, 440977, 441258, 4280354, 35624756, 45768812]
  iron_deficiency_anemia:
    aliases: [IDA, Fe deficiency anemia]
    course: lasting
    include: {436659: iron deficiency anemia}
    forms: [432875, 433168]
  hemolytic_anemia:
    course: lasting
    phenotypes: [210]
    include: {435503: hemolytic anemia}
    forms: [23988, 28396, 437834, 440979, 441269]
  aplastic_anemia:
    course: lasting
    phenotypes: [720]
    include: {137829: aplastic anemia}
    forms: [140681]
  sickle_cell_disease:
    aliases: [sickle cell anemia, sickle cell]
    course: lasting
    phenotypes: [768]
    include: {4213628: sickle cell disease}
    forms: [22281, 26942, 30683, 321263, 443721, 443726]
    exclude: {25518: sickle cell trait}
  thalassemia:
    course: lasting
    include: {30978: thalassemia}
    forms: [321263]
  thrombocytopenia:
    aliases: [thrombocytopenic]
    course: acute
    parts: [immune_thrombocytopenia]
    include: {432870: thrombocytopenia}
    forms: [433749, 440372, 441264, 40321716]
  heparin_induced_thrombocytopenia:
    aliases: [thrombocytopenia induced by heparin]
    course: acute
    include: {433749: thrombocytopenia from heparin}
  immune_thrombocytopenia:
    aliases: [ITP, immune thrombocytopenic purpura, idiopathic thrombocytopenic purpura]
    course: lasting
    phenotypes: [216]
    include: {4103532: immune thrombocytopenia}
    forms: [4120621]
  neutropenia:
    aliases: [neutropenic]
    course: acute
    phenotypes: [214]
    parts: [febrile_neutropenia]
    include: {320073: neutropenia, 440689: agranulocytosis, 4119158: illness with neutropenia}
    forms: [432289, 432589, 434895]
  febrile_neutropenia:
    aliases: [neutropenic fever]
    course: acute
    include: {4250734: febrile neutropenia}
  pancytopenia:
    aliases: [pancytopenic]
    course: acute
    phenotypes: [560]
    include: {432881: pancytopenia}
    forms: [36713112, 42536958]
  disseminated_intravascular_coagulation:
    aliases: [DIC]
    course: acute
    phenotypes: [248]
    include: {436093: disseminated intravascular coagulation}
  coagulopathy:
    aliases: [coagulation disorder, bleeding disorder, bleeding diathesis, bleeding tendency, hemorrhagic diathesis,
      clotting disorder, blood clotting disorder, blood coagulation disorder, coagulopathic]
    course: lasting
    parts: [disseminated_intravascular_coagulation]
    include: {432585: coagulation disorder, 432863: acquired lack of a clotting factor,
      432869: bleeding disorder from circulating anticoagulants}
  bleeding:
    aliases: [bleed, hemorrhage, bleeding event]
    course: acute
    parts: [gi_bleed, intracranial_hemorrhage, hematuria, nosebleed]
    include: {437312: bleeding, 4174299: bleeding in a newborn's head}
  major_bleeding:
    name: gastrointestinal or intracranial bleeding
    aliases: [major bleed, major hemorrhage]
    course: acute
    parts: [gi_bleed, intracranial_hemorrhage]
  immunodeficiency:
    aliases: [immune deficiency, immunodeficiency disorder, immune deficiency disorder, immunodeficiency disease,
      immunodeficiency syndrome]
    course: lasting
    parts: [hiv_infection]
    include: {433740: immunodeficiency}
    exclude: {4023313: too few or too many neutrophils}
  chronic_graft_versus_host_disease:
    name: chronic graft-versus-host disease
    aliases: [chronic GVHD, cGVHD]
    course: lasting
    include: {434314: chronic graft-versus-host disease}
  organ_transplant_recipient:
    aliases: [solid organ transplant recipient]
    course: lasting
    parts: [kidney_transplant_recipient]
    include: {42537742: transplanted liver present, 42538117: transplanted heart present, 4208341: organ transplant,
      4076862: liver transplant}
  kidney_transplant_recipient:
    aliases: [renal transplant recipient]
    course: lasting
    include: {42539502: transplanted kidney present, 4059356: past kidney transplant,
      199991: disorder of a transplanted kidney, 4322471: kidney transplant}

  # Cancer
  cancer:
    aliases: [malignancy, malignant tumor, malignant neoplasm, malignant disease]
    course: lasting
    slow: true
    phenotypes: [608]
    parts: [breast_cancer, lung_cancer, prostate_cancer, colorectal_cancer, pancreatic_cancer, liver_cancer,
      stomach_cancer, esophageal_cancer, kidney_cancer, bladder_cancer, ovarian_cancer, cervical_cancer, uterine_cancer,
      testicular_cancer, thyroid_cancer, brain_cancer, melanoma, hematologic_cancer, metastatic_cancer]
    include: {443392: cancer}
    forms: [22839, 26052, 28083, 28356, 31509, 72566, 73720, 75488, 79758, 80045, 133420, 133974, 134579, 135491,
      135750, 136639, 136915, 139753, 140955, 140967, 193418, 194589, 195197, 195480, 195482, 196048, 196049, 197799,
      197804, 197806, 197807, 197808, 198104, 198695, 199747, 200054, 201231, 201517, 201801, 253977, 255192, 256633,
      258084, 258981, 372569, 374874, 376647, 376918, 378081, 378696, 379756, 432262, 432833, 433143, 433704, 433975,
      434588, 435478, 435493, 435752, 436042, 436045, 436348, 436640, 436919, 436922, 437220, 437498, 438360, 438368,
      438691, 438977, 438980, 440036, 440044, 440047, 440344, 440655, 441225, 441809, 443564, 4089655, 4090216, 4092211,
      4092212, 4094721, 4094863, 4095167, 4095437, 4100425, 4114222, 4150793, 4153882, 4162993, 4177112, 4178970,
      4181482, 4247726, 4247836, 37018875, 40482859, 40486896, 40490929, 40490993, 40493021]
  metastatic_cancer:
    aliases: [metastasis, metastases, metastatic disease, distant metastasis, distant metastases]
    course: lasting
    slow: true
    include: {432851: metastatic cancer}
    forms: [72266, 78097, 78987, 136354, 140960, 192568, 193144, 196053, 196925, 198371, 198700, 199752, 200959, 201240,
      253717, 254591, 318096, 320342, 373425, 378087, 434298, 434875, 438701, 439751, 442173, 442174, 442181, 442182,
      603292, 4147162, 4196262, 4311765, 4312023, 4312802, 4314337, 40492474]
  brain_metastasis:
    aliases: [brain metastases, brain mets]
    course: lasting
    slow: true
    include: {378087: metastasis to the brain or spinal cord}
  bone_metastasis:
    aliases: [bone metastases, bone mets]
    course: lasting
    slow: true
    include: {78097: metastasis to bone}
  breast_cancer:
    aliases: [breast ca, breast carcinoma, carcinoma of breast, cancer of breast]
    course: lasting
    slow: true
    phenotypes: [636]
    include: {4112853: breast cancer, 133711: overlapping breast cancer, 135489: male breast cancer}
    forms: [432845, 4091464, 4091467, 4091469]
    exclude: {140960: metastasis to a woman's breast, 603292: metastasis to the breast}
  lung_cancer:
    aliases: [lung ca, lung carcinoma]
    course: lasting
    slow: true
    phenotypes: [1278]
    parts: [non_small_cell_lung_cancer, small_cell_lung_cancer]
    include: {443388: lung cancer, 258375: overlapping lung cancer, 4094876: lower-lobe lung cancer,
      4311499: "primary cancer of the airways, not further described"}
    forms: [257503, 4092217, 4157454]
    exclude: {254591: metastasis to the lung}
    alone: [4311499]
  non_small_cell_lung_cancer:
    name: non-small cell lung cancer
    aliases: [NSCLC]
    course: lasting
    slow: true
    include: {4115276: non-small cell lung cancer}
    forms: [4310703]
  small_cell_lung_cancer:
    aliases: [SCLC]
    course: lasting
    slow: true
    include: {4110591: small cell lung cancer}
    forms: [37395648]
  prostate_cancer:
    aliases: [prostate ca, prostate carcinoma, prostatic cancer]
    course: lasting
    sex: male
    slow: true
    phenotypes: [400]
    include: {4163261: prostate cancer, 200962: primary prostate cancer}
    forms: [4196262]
    exclude: {4314337: metastasis to the prostate}
  colorectal_cancer:
    aliases: [bowel cancer, CRC, colorectal ca, colorectal carcinoma]
    course: lasting
    slow: true
    parts: [colon_cancer, rectal_cancer]
    include: {4180792: cancer where colon meets rectum}
    forms: [438699]
  colon_cancer:
    aliases: [colon ca]
    course: lasting
    slow: true
    phenotypes: [648]
    include: {4180790: colon cancer, 197500: primary colon cancer, 79740: overlapping colon cancer,
      443381: sigmoid colon cancer, 435754: ascending colon cancer}
    forms: [432257, 436635, 437798, 438979, 441800, 443391]
    exclude: {4311765: metastasis to the colon}
  rectal_cancer:
    aliases: [rectal ca]
    course: lasting
    slow: true
    include: {443390: rectal cancer}
    forms: [74582, 438090, 4095430]
    exclude: {442174: metastasis to the rectum}
  pancreatic_cancer:
    aliases: [pancreatic ca]
    course: lasting
    slow: true
    include: {4180793: pancreatic cancer}
    forms: [192261, 199754, 434293, 440649, 4092072, 4094866, 4095436]
  liver_cancer:
    course: lasting
    slow: true
    include: {201519: liver cancer, 4246127: "cancer in the liver, not further described"}
    alone: [4246127]
  stomach_cancer:
    aliases: [gastric cancer, gastric ca]
    course: lasting
    slow: true
    include: {443387: stomach cancer}
    forms: [432838, 434292, 437224, 4095320]
  esophageal_cancer:
    aliases: [esophageal ca]
    course: lasting
    slow: true
    include: {4181343: esophageal cancer}
    forms: [25748, 193138, 4089656, 4092060, 4094854, 4094855, 4095316]
  kidney_cancer:
    aliases: [renal cancer]
    course: lasting
    slow: true
    phenotypes: [494]
    include: {198985: kidney cancer}
  bladder_cancer:
    aliases: [bladder ca]
    course: lasting
    slow: true
    phenotypes: [1028]
    include: {197508: bladder cancer}
    forms: [73153, 73712, 75756, 77812, 4095755, 4095756]
    exclude: {4312802: metastasis to the bladder}
  ovarian_cancer:
    aliases: [ovarian ca]
    course: lasting
    sex: female
    slow: true
    phenotypes: [650]
    include: {4181351: ovarian cancer}
    forms: [200051]
    exclude: {199752: metastasis to the ovary}
  cervical_cancer:
    aliases: [cervical ca]
    course: lasting
    sex: female
    slow: true
    include: {198984: cervical cancer}
    forms: [4157449]
  uterine_cancer:
    course: lasting
    sex: female
    slow: true
    include: {197230: uterine cancer}
    forms: [194286, 198082]
    exclude: {198984: cervical cancer}
  testicular_cancer:
    course: lasting
    sex: male
    slow: true
    include: {4177115: testicular cancer}
    forms: [433716, 4092524]
  thyroid_cancer:
    aliases: [thyroid ca]
    course: lasting
    slow: true
    include: {4178976: thyroid cancer}
    forms: [133424]
  head_and_neck_cancer:
    aliases: [head and neck ca, H&N cancer]
    course: lasting
    include: {4114222: cancer of the head and neck}
  brain_cancer:
    course: lasting
    slow: true
    include: {443588: brain cancer, 40571980: glioblastoma}
    forms: [432848, 441806, 4091490, 4177232, 4181481]
    exclude: {378087: metastasis to the brain and spinal cord}
  melanoma:
    aliases: [malignant melanoma]
    course: lasting
    slow: true
    include: {4162276: melanoma, 141232: melanoma of the skin}
    forms: [133419, 133714, 139757, 140048, 438983]
  basal_cell_carcinoma:
    aliases: [BCC]
    course: lasting
    slow: true
    include: {4112752: basal cell carcinoma}
  hematologic_cancer:
    aliases: [blood cancer, hematologic malignancy, hematological malignancy, heme malignancy]
    course: lasting
    slow: true
    parts: [leukemia, lymphoma, multiple_myeloma]
  leukemia:
    course: lasting
    slow: true
    parts: [acute_myeloid_leukemia, acute_lymphoblastic_leukemia, chronic_lymphocytic_leukemia,
      chronic_myeloid_leukemia]
    include: {317510: leukemia}
    forms: [132850, 132853, 133154, 134596, 134597, 135496, 135499, 135766, 136056, 136656, 136930, 138099, 138708,
      140057, 140666, 313159, 313430, 315497, 321526, 4121332, 4245460]
  acute_myeloid_leukemia:
    aliases: [AML]
    course: lasting
    slow: true
    phenotypes: [476]
    include: {140352: acute myeloid leukemia}
    forms: [135762, 135768, 140672]
  acute_lymphoblastic_leukemia:
    aliases: [acute lymphocytic leukemia]
    course: lasting
    slow: true
    include: {134305: acute lymphoblastic leukemia}
    forms: [141816]
  chronic_lymphocytic_leukemia:
    aliases: [CLL]
    course: lasting
    slow: true
    phenotypes: [470]
    include: {138379: chronic lymphocytic leukemia}
    forms: [133438, 4082311]
  chronic_myeloid_leukemia:
    aliases: [CML]
    course: lasting
    slow: true
    include: {134603: chronic myeloid leukemia}
    forms: [132572]
  lymphoma:
    course: lasting
    slow: true
    parts: [hodgkin_lymphoma, non_hodgkin_lymphoma]
    include: {432571: lymphoma}
    forms: [132841, 192560, 195195, 200343, 200349, 373152, 435753, 438698, 440350, 441521]
  hodgkin_lymphoma:
    name: Hodgkin lymphoma
    aliases: [Hodgkin's disease, Hodgkin's]
    course: lasting
    slow: true
    include: {4038835: Hodgkin lymphoma}
    forms: [140663, 316356, 438709, 439282, 440965, 442151, 442158, 4038841, 4038842, 4038843]
  non_hodgkin_lymphoma:
    name: non-Hodgkin lymphoma
    aliases: [NHL, non-Hodgkin's]
    course: lasting
    slow: true
    phenotypes: [622]
    include: {4038838: non-Hodgkin lymphoma}
    forms: [134879, 135194, 135204, 135764, 135765, 138378, 139759, 193428, 194593, 195760, 196055, 197228, 198374,
      198702, 198707, 199762, 200659, 200660, 200662, 201810, 201813, 315481, 318697, 320347, 432574, 434592, 434881,
      435193, 435207, 435492, 436920, 438106, 439265, 439270, 440957, 441235, 441241, 441803, 442128, 442168, 4041799,
      4041800, 4149840, 40479608, 40481901, 40482893]
  multiple_myeloma:
    aliases: [myeloma]
    course: lasting
    slow: true
    include: {437233: multiple myeloma}
    forms: [436059]
  myelodysplastic_syndrome:
    aliases: [MDS]
    course: lasting
    slow: true
    phenotypes: [472]
    include: {138994: myelodysplastic syndrome}
    forms: [136949, 136950]
  myelofibrosis:
    course: lasting
    slow: true
    phenotypes: [464]
    include: {133169: myelofibrosis}
    forms: [140064]
  polycythemia_vera:
    aliases: [p vera, polycythemia rubra vera]
    course: lasting
    slow: true
    include: {135214: polycythemia vera}

  # Pregnancy and women's health
  pregnancy:
    aliases: [pregnant]
    course: acute
    sex: female
    parts: [preeclampsia, gestational_diabetes, ectopic_pregnancy]
    include: {4299535: pregnancy, 4217975: normal pregnancy, 4188598: high-risk pregnancy, 432969: multiple pregnancy,
      439658: disorder of pregnancy, 43530950: complication in pregnancy, 444094: finding about a pregnancy}
    forms: [137613, 440795, 4262136]
    alone: [444094]
  preeclampsia:
    aliases: [pre-eclampsia, preeclamptic]
    course: acute
    sex: female
    include: {439393: preeclampsia}
  eclampsia:
    course: acute
    sex: female
    phenotypes: [610]
    include: {443700: eclampsia}
    forms: [137613]
  gestational_hypertension:
    aliases: [gestational HTN, gHTN]
    course: acute
    sex: female
    include: {4167493: gestational hypertension}
    forms: [439393]
  ectopic_pregnancy:
    course: acute
    sex: female
    include: {437611: ectopic pregnancy}
    forms: [199076]
  multiple_pregnancy:
    aliases: [multiple gestation, multifetal pregnancy, multi-fetal pregnancy, multifetal gestation]
    course: acute
    sex: female
    include: {432969: multiple pregnancy}
  miscarriage:
    aliases: [spontaneous abortion]
    course: acute
    sex: female
    include: {4067106: miscarriage}
    forms: [4078393, 40318618]
  stillbirth:
    course: acute
    sex: female
    phenotypes: [606]
    include: {443213: stillbirth}
  endometriosis:
    course: lasting
    sex: female
    phenotypes: [714]
    include: {433527: endometriosis}
    forms: [200461]
  uterine_fibroids:
    aliases: [fibroids, uterine leiomyoma]
    course: lasting
    sex: female
    include: {197236: uterine fibroids}
    forms: [195769]
  polycystic_ovary_syndrome:
    aliases: [PCOS, polycystic ovarian syndrome]
    course: lasting
    sex: female
    include: {195501: polycystic ovaries}
  ovarian_cyst:
    course: acute
    sex: female
    include: {197610: ovarian cyst}
    forms: [193530]
    exclude: {195501: polycystic ovaries}
  female_infertility:
    course: lasting
    sex: female
    include: {201909: female infertility}
  heavy_menstrual_bleeding:
    aliases: [menorrhagia, HMB]
    course: lasting
    sex: female
    phenotypes: [300]
    include: {4302555: heavy menstrual bleeding}
  pelvic_inflammatory_disease:
    course: acute
    sex: female
    include: {199067: pelvic inflammatory disease}
    forms: [196468, 4130331]
    alone: [199067]

  # Eyes, ears and teeth
  glaucoma:
    course: lasting
    include: {437541: glaucoma}
    forms: [433473, 434928, 435262, 436108, 436110, 436687, 437273, 441005, 441284, 441561, 4104230]
    exclude: {4102183: suspected glaucoma, 381290: high pressure in the eye}
  cataract:
    course: lasting
    include: {375545: cataract}
    forms: [372315, 373769, 375256, 376117, 376400, 376973, 376979, 377274, 377285, 377864, 379811, 380101, 381279,
      381566, 432895, 436976, 438749, 439297, 40482507]
  macular_degeneration:
    aliases: [age-related macular degeneration, AMD, ARMD]
    course: lasting
    phenotypes: [536]
    include: {374028: macular degeneration}
    forms: [372629, 376966]
  retinal_detachment:
    course: acute
    phenotypes: [546]
    include: {378414: retinal detachment}
    forms: [376691]
  uveitis:
    course: acute
    phenotypes: [620]
    include: {4028363: uveitis}
    forms: [432632, 434029, 434348, 434926, 438422, 438739, 438751, 438961, 439014, 440634, 440716, 441283]
  conjunctivitis:
    course: acute
    include: {379019: conjunctivitis}
    forms: [376028, 376422, 376707, 380038, 380111, 381292]
  hearing_loss:
    course: lasting
    include: {377889: hearing loss}
    forms: [374366, 443606, 4110815, 40480431]
  tinnitus:
    course: lasting
    include: {377575: tinnitus}
  dental_caries:
    aliases: [tooth decay]
    course: acute
    include: {133228: dental caries}
    forms: [441049, 45757231, 45757232, 45757234, 45757235, 45772090]
  periodontitis:
    course: lasting
    include: {141608: periodontitis}
    forms: [138790, 37395736, 37395737, 37397427, 37397428, 37397429, 45768754, 45768755]

  # Symptoms
  chronic_pain:
    aliases: [chronic pain condition]
    course: lasting
    include: {436096: chronic pain}
    forms: [201347, 440704, 4132891, 4331953, 40405599, 43530622, 43530652]
  headache:
    course: acute
    include: {378253: headache}
    forms: [318736, 375527, 377853, 378145, 378735, 443615, 443616, 43530652]
  chest_pain:
    course: acute
    phenotypes: [922]
    include: {77670: chest pain}
    forms: [134159]
    exclude: {321318: angina}
  abdominal_pain:
    aliases: [belly pain]
    course: acute
    phenotypes: [496]
    include: {200219: abdominal pain}
    forms: [193322, 194175, 195083, 197381, 197988, 198263, 40481920]
    exclude: {194696: period pain}
  dyspnea:
    aliases: [shortness of breath, SOB, breathlessness, dyspneic]
    course: acute
    include: {312437: dyspnea}
  cough:
    course: acute
    include: {254761: cough}
  fever:
    aliases: [pyrexia]
    course: acute
    phenotypes: [584]
    include: {437663: fever}
    forms: [43530637]
  nausea:
    course: acute
    phenotypes: [1000]
    include: {31967: nausea, 27674: nausea with vomiting}
  vomiting:
    aliases: [emesis]
    course: acute
    phenotypes: [1006]
    include: {441408: vomiting, 27674: nausea with vomiting}
  dysphagia:
    course: lasting
    phenotypes: [448]
    include: {31317: dysphagia}
    forms: [440530]
  dizziness:
    course: acute
    phenotypes: [244]
    include: {4223938: dizziness, 4229392: giddiness}
  fatigue:
    course: acute
    include: {4223659: fatigue, 439926: malaise and fatigue}
  myalgia:
    aliases: [muscle pain]
    course: acute
    include: {442752: muscle pain}
  edema:
    course: acute
    include: {433595: edema}
  palpitations:
    course: acute
    include: {315078: palpitations}
  rash:
    aliases: [skin rash]
    course: acute
    include: {140214: rash}
  nosebleed:
    aliases: [epistaxis, nose bleed]
    course: acute
    include: {4096682: nosebleed}

observation:
  daily_smoking:
    aliases: [daily smoker]
    course: lasting
    include: {42709996: daily smoking, 45881517: current every day smoker}
  fall:
    aliases: [accidental fall]
    course: acute
    include: {436583: fall, 436882: fall from bed, 437175: fall from slipping or tripping}
  menopause:
    aliases: [postmenopausal, post-menopausal]
    course: lasting
    sex: female
    include: {4059477: menopause, 4128329: menopause present, 4144036: after the menopause,
      4295261: postmenopausal state}
  pacemaker:
    aliases: [cardiac pacemaker, permanent pacemaker, PPM]
    course: lasting
    include: {40479553: pacemaker in place, 45772840: implanted pacemaker, 4051938: pacemaker procedure,
      4019139: insertion of a pacemaker through a vein}
  implantable_defibrillator:
    aliases: [implantable cardioverter-defibrillator, AICD, ICD implant, ICD device, implanted defibrillator,
      implantable cardiac defibrillator, implanted cardioverter-defibrillator, ICD in situ]
    course: lasting
    include: {40481022: defibrillator in place, 4217646: implanted defibrillator,
      40492359: insertion of a biventricular defibrillator}

procedure:
  colonoscopy:
    aliases: [c-scope, cscope]
    include: {4249893: colonoscopy}
  bronchoscopy:
    aliases: [bronch]
    include: {4032404: bronchoscopy}
  mammography:
    aliases: [mammogram, mammo]
    sex: female
    include: {4324693: mammography}
  bone_density_scan:
    aliases: [DEXA, DXA, DEXA scan, DXA scan, bone densitometry, bone density test, BMD scan]
    include: {4195803: bone density scan}
  electrocardiogram:
    aliases: [ECG, EKG, electrocardiography, 12-lead ECG, 12-lead EKG]
    include: {4163951: electrocardiogram}
  echocardiography:
    aliases: [echocardiogram, echo, cardiac echo, cardiac ultrasound]
    include: {4230911: echocardiography, 4335825: transthoracic echocardiography}
    exclude: {4334808: fetal echocardiography}
  coronary_angiography:
    aliases: [coronary angiogram, coronary angio, coronary arteriography]
    include: {4142645: coronary angiography}
  cardiac_stress_test:
    aliases: [stress test, cardiac stress testing]
    include: {4296597: cardiac stress test}
  cardioversion:
    include: {4353741: cardioversion}
  cardiac_ablation:
    aliases: [catheter ablation]
    include: {4057420: catheter ablation in the heart}
  cardiopulmonary_resuscitation:
    aliases: [CPR]
    include: {4232320: cardiopulmonary resuscitation}
  chest_x_ray:
    name: chest X-ray
    aliases: [CXR, chest xray, chest radiograph, chest film]
    include: {4163872: chest X-ray}
  computed_tomography:
    aliases: [CT scan, CAT scan]
    include: {4300757: computed tomography}
  head_ct:
    name: head CT
    aliases: [CT head, CT of head, head CT scan]
    include: {4125350: CT of the head}
  chest_ct:
    name: chest CT
    aliases: [CT chest, CT of chest, chest CT scan]
    include: {4058335: CT of the chest}
  magnetic_resonance_imaging:
    aliases: [MRI, MRI scan]
    include: {4013636: magnetic resonance imaging}
  brain_mri:
    name: brain MRI
    aliases: [MRI brain, MRI of brain]
    include: {37311324: MRI of the brain}
  percutaneous_coronary_intervention:
    aliases: [PCI, percutaneous coronary revascularization]
    include: {4216130: percutaneous coronary intervention, 4006788: coronary angioplasty}
  coronary_artery_bypass:
    aliases: [CABG, coronary artery bypass graft, coronary artery bypass grafting, coronary bypass,
      coronary artery bypass surgery, coronary bypass surgery, heart bypass]
    include: {4336464: coronary artery bypass, 4305852: off-pump coronary artery bypass}
  coronary_revascularization:
    aliases: [coronary revasc]
    parts: [percutaneous_coronary_intervention, coronary_artery_bypass, coronary_stent]
  coronary_stent:
    aliases: [coronary stenting, coronary artery stent, coronary stent placement, cardiac stent, heart stent]
    include: {4283892: placing a coronary stent, 44789455: placing a drug-eluting stent}
    forms: [2001505, 2001506]
  transcatheter_aortic_valve_replacement:
    aliases: [TAVR, TAVI, transcatheter aortic valve implantation]
    include: {40756792: through the apex, 2726870: "through the skin, with animal tissue",
      2726872: "through the skin, with a synthetic valve"}
  aortic_valve_replacement:
    aliases: [AVR]
    parts: [transcatheter_aortic_valve_replacement]
    include: {2001450: open replacement, 2001449: open replacement with a tissue graft,
      2726864: "open, with animal tissue", 2726865: "open, with a synthetic valve"}
  knee_replacement:
    aliases: [total knee replacement, TKA, TKR, total knee arthroplasty, knee arthroplasty]
    include: {43531648: total knee replacement}
  hip_replacement:
    aliases: [total hip replacement, THA, total hip arthroplasty, hip arthroplasty, THR]
    include: {4203771: total hip replacement}
  dialysis:
    aliases: [renal dialysis, kidney dialysis, chronic dialysis, maintenance dialysis]
    parts: [peritoneal_dialysis]
    include: {4032243: dialysis, 4120120: hemodialysis, 4146536: kidney dialysis}
  hemodialysis:
    aliases: [chronic hemodialysis, maintenance hemodialysis, HD, chronic HD, maintenance HD]
    include: {4120120: hemodialysis, 4051326: intermittent hemodialysis}
  peritoneal_dialysis:
    include: {4324124: peritoneal dialysis}
  mechanical_ventilation:
    aliases: [mech vent, mechanically ventilated, mech ventilation]
    include: {4230167: artificial respiration, 2008009: invasive ventilation for 96 hours or more}
  oxygen_therapy:
    aliases: [supplemental oxygen, supplemental O2, O2 therapy]
    include: {4239130: oxygen therapy, 4140455: oxygen at home}
  home_oxygen_therapy:
    aliases: [home oxygen, home O2, long-term oxygen therapy, LTOT]
    include: {4140455: oxygen at home}
  intubation:
    aliases: [endotracheal intubation, intubated]
    include: {4013354: insertion of an endotracheal tube, 40487536: intubation of the airway}
  blood_transfusion:
    aliases: [transfusion, transfused]
    include: {4024656: transfusion of a blood product, 4142651: transfusion of whole blood}
  organ_transplant:
    aliases: [organ transplantation, solid organ transplant, solid organ transplantation]
    parts: [kidney_transplant, liver_transplant, heart_transplant, lung_transplant]
    include: {4208341: organ transplant}
  kidney_transplant:
    aliases: [kidney transplantation, renal transplant, renal transplantation]
    include: {4322471: kidney transplant}
  liver_transplant:
    aliases: [liver transplantation]
    include: {4076862: liver transplant}
  heart_transplant:
    aliases: [heart transplantation, cardiac transplant, cardiac transplantation]
    include: {4137127: heart transplant}
  lung_transplant:
    aliases: [lung transplantation]
    include: {4337138: lung transplant}
  stem_cell_transplant:
    aliases: [stem cell transplantation, hematopoietic stem cell transplant, hematopoietic stem cell transplantation,
      HSCT, bone marrow transplant, bone marrow transplantation, BMT]
    include: {4120445: blood stem cell transplant, 4028623: bone marrow transplant,
      46271079: transplant of one's own stem cells}
    forms: [2108457]
  chemotherapy:
    aliases: [chemo]
    include: {4273629: chemotherapy}
  radiotherapy:
    aliases: [radiation therapy, radiation treatment, XRT, radiation tx]
    include: {4029715: radiation oncology or radiotherapy, 1242725: radiotherapy}
    forms: [2211867, 2211868, 2211869, 2211876]
  appendectomy:
    aliases: [appendicectomy, appy]
    include: {4198190: appendectomy}
  cholecystectomy:
    aliases: [gallbladder removal]
    include: {4242997: cholecystectomy, 4163971: laparoscopic cholecystectomy}
    forms: [2109368]
  laparoscopic_cholecystectomy:
    aliases: [lap chole]
    include: {4163971: laparoscopic cholecystectomy}
  colectomy:
    include: {4079713: colectomy}
  bariatric_surgery:
    aliases: [weight loss surgery, obesity surgery, bariatric procedure]
    include: {4326683: bariatric surgery, 2108974: laparoscopic gastric bypass}
  gastric_bypass:
    name: laparoscopic gastric bypass
    aliases: [gastric bypass surgery, Roux-en-Y gastric bypass, RYGB, Roux-en-Y bypass]
    include: {2108974: laparoscopic gastric bypass}
  amputation:
    include: {4217482: amputation}
  carotid_endarterectomy:
    include: {4283095: carotid endarterectomy}
  tubal_ligation:
    aliases: [BTL]
    sex: female
    include: {4298948: tubal ligation}
  hysterectomy:
    sex: female
    include: {4127886: hysterectomy}
  cesarean_section:
    aliases: [C-section, cesarean delivery, cesarean, csection]
    sex: female
    include: {4015701: cesarean section}
  prostatectomy:
    sex: male
    include: {4235738: prostatectomy, 4096783: radical prostatectomy}
  nephrectomy:
    include: {4021108: total nephrectomy, 4304536: partial nephrectomy, 2109574: open partial nephrectomy,
      2109616: laparoscopic radical nephrectomy}
  vasectomy:
    sex: male
    include: {4330583: vasectomy}

visit:
  inpatient_visit:
    aliases: [hospitalization, hospital admission, hospital stay, inpatient stay, inpatient admission, admission,
      inpatient encounter, inpatient hospitalization]
    include: {9201: inpatient visit, 262: admission through the emergency room}
  emergency_visit:
    aliases: [emergency room visit, emergency department visit, ER visit, ED visit, emergency encounter, ED encounter,
      ER encounter, emergency department encounter]
    include: {9203: emergency visit, 262: admission through the emergency room}
  outpatient_visit:
    aliases: [outpatient encounter, ambulatory visit]
    include: {9202: outpatient visit}

visit_detail:
  icu_stay:
    name: ICU stay
    aliases: [ICU, ICU admission, intensive care, intensive care unit, intensive care stay, intensive care admission]
    include: {32037: intensive care, 40481392: medical intensive care, 4305366: surgical intensive care,
      4149943: cardiac intensive care, 763903: trauma intensive care}

drug:
  metformin:
    aliases: [Glucophage, biguanides, Glumetza, Fortamet]
    include: {1503297: metformin}
  glipizide:
    aliases: [Glucotrol]
    include: {1560171: glipizide}
  sitagliptin:
    aliases: [Januvia]
    include: {1580747: sitagliptin}
  liraglutide:
    aliases: [Victoza, Saxenda]
    include: {40170911: liraglutide}
  semaglutide:
    aliases: [Ozempic, Wegovy, Rybelsus, sema]
    include: {793143: semaglutide}
  empagliflozin:
    aliases: [Jardiance, empa]
    include: {45774751: empagliflozin}
  dapagliflozin:
    aliases: [Farxiga, dapa, Forxiga]
    include: {44785829: dapagliflozin}
  canagliflozin:
    aliases: [Invokana]
    include: {43526465: canagliflozin}
  dulaglutide:
    aliases: [Trulicity]
    include: {45774435: dulaglutide}
  tirzepatide:
    aliases: [Mounjaro, Zepbound]
    include: {779705: tirzepatide}
  pioglitazone:
    aliases: [Actos]
    include: {1525215: pioglitazone}
  glimepiride:
    aliases: [Amaryl]
    include: {1597756: glimepiride}
  glyburide:
    aliases: [glibenclamide, DiaBeta, Micronase]
    include: {1559684: glyburide}
  linagliptin:
    aliases: [Tradjenta]
    include: {40239216: linagliptin}
  insulin_glargine:
    aliases: [Lantus, glargine, Basaglar, Toujeo, Semglee]
    include: {1502905: insulin glargine}
  basal_insulin:
    include: {35602717: insulin degludec, 1516976: insulin detemir, 1502905: insulin glargine,
      46221581: insulin isophane}
  atorvastatin:
    aliases: [Lipitor, atorva]
    include: {1545958: atorvastatin}
  simvastatin:
    aliases: [Zocor, simva]
    include: {1539403: simvastatin}
  rosuvastatin:
    aliases: [Crestor, rosuva]
    include: {1510813: rosuvastatin}
  pravastatin:
    aliases: [Pravachol, prava]
    include: {1551860: pravastatin}
  ezetimibe:
    aliases: [Zetia]
    include: {1526475: ezetimibe}
  lisinopril:
    aliases: [Zestril, Prinivil]
    include: {1308216: lisinopril}
  ramipril:
    aliases: [Altace]
    include: {1334456: ramipril}
  losartan:
    aliases: [Cozaar]
    include: {1367500: losartan}
  valsartan:
    aliases: [Diovan]
    include: {1308842: valsartan}
  sacubitril:
    aliases: [Entresto, ARNI, sacubitril-valsartan, sacubitril/valsartan, sac/val]
    include: {46275719: sacubitril}
  hydrochlorothiazide:
    aliases: [HCTZ, Microzide]
    include: {974166: hydrochlorothiazide}
  amlodipine:
    aliases: [Norvasc]
    include: {1332418: amlodipine}
  metoprolol:
    aliases: [Lopressor, Toprol, Toprol XL, metop]
    include: {1307046: metoprolol}
  atenolol:
    aliases: [Tenormin]
    include: {1314002: atenolol}
  carvedilol:
    aliases: [Coreg]
    include: {1346823: carvedilol}
  diltiazem:
    aliases: [Cardizem, dilt, Cartia, Tiazac]
    include: {1328165: diltiazem}
  amiodarone:
    aliases: [Pacerone, amio, Cordarone]
    include: {1309944: amiodarone}
  digoxin:
    aliases: [Lanoxin]
    include: {1326303: digoxin}
  nitroglycerin:
    aliases: [glyceryl trinitrate, GTN, NTG]
    include: {1361711: nitroglycerin}
  furosemide:
    aliases: [Lasix, frusemide]
    include: {956874: furosemide}
  bumetanide:
    aliases: [Bumex]
    include: {932745: bumetanide}
  torsemide:
    aliases: [torasemide, Demadex]
    include: {942350: torsemide}
  spironolactone:
    aliases: [Aldactone, spiro]
    include: {970250: spironolactone}
  warfarin:
    aliases: [Coumadin, Jantoven]
    include: {1310149: warfarin}
  apixaban:
    aliases: [Eliquis, apix]
    include: {43013024: apixaban}
  rivaroxaban:
    aliases: [Xarelto]
    include: {40241331: rivaroxaban}
  dabigatran:
    aliases: [Pradaxa]
    include: {40228152: dabigatran etexilate}
  edoxaban:
    aliases: [Savaysa, Lixiana]
    include: {45892847: edoxaban}
  enoxaparin:
    aliases: [Lovenox, Clexane]
    include: {1301025: enoxaparin}
  heparin:
    include: {1367571: heparin}
  clopidogrel:
    aliases: [Plavix, clopi]
    include: {1322184: clopidogrel}
  ticagrelor:
    aliases: [Brilinta, Brilique]
    include: {40241186: ticagrelor}
  prasugrel:
    aliases: [Effient]
    include: {40163718: prasugrel}
  aspirin:
    aliases: [acetylsalicylic acid, ASA, Ecotrin]
    include: {1112807: aspirin}
  celecoxib:
    aliases: [Celebrex]
    include: {1118084: celecoxib}
  diclofenac:
    aliases: [Voltaren]
    include: {1124300: diclofenac}
  ibuprofen:
    aliases: [Advil, Motrin]
    include: {1177480: ibuprofen}
  naproxen:
    aliases: [Aleve, Naprosyn]
    include: {1115008: naproxen}
  ketorolac:
    aliases: [Toradol]
    include: {1136980: ketorolac}
  meloxicam:
    aliases: [Mobic]
    include: {1150345: meloxicam}
  acetaminophen:
    aliases: [paracetamol, Tylenol, APAP, Panadol]
    include: {1125315: acetaminophen}
  tramadol:
    aliases: [Ultram]
    include: {1103314: tramadol}
  oxycodone:
    aliases: [OxyContin, Roxicodone]
    include: {1124957: oxycodone}
  naloxone:
    aliases: [Narcan]
    include: {1114220: naloxone}
  buprenorphine:
    aliases: [Suboxone, Subutex, buprenorphine-naloxone, buprenorphine/naloxone, bupe, Zubsolv]
    include: {1133201: buprenorphine}
  omeprazole:
    aliases: [Prilosec, Losec]
    include: {923645: omeprazole}
  pantoprazole:
    aliases: [Protonix, panto]
    include: {948078: pantoprazole}
  esomeprazole:
    aliases: [Nexium]
    include: {904453: esomeprazole}
  famotidine:
    aliases: [Pepcid]
    include: {953076: famotidine}
  ondansetron:
    aliases: [Zofran]
    include: {1000560: ondansetron}
  albuterol:
    aliases: [salbutamol, Ventolin, ProAir, Proventil]
    include: {1154343: albuterol}
  fluticasone:
    include: {1149380: fluticasone}
  tiotropium:
    aliases: [Spiriva]
    include: {1106776: tiotropium}
  montelukast:
    aliases: [Singulair]
    include: {1154161: montelukast}
  prednisone:
    aliases: [pred, Deltasone]
    include: {1551099: prednisone}
  sertraline:
    aliases: [Zoloft]
    include: {739138: sertraline}
  fluoxetine:
    aliases: [Prozac]
    include: {755695: fluoxetine}
  escitalopram:
    aliases: [Lexapro]
    include: {715939: escitalopram}
  citalopram:
    aliases: [Celexa]
    include: {797617: citalopram}
  duloxetine:
    aliases: [Cymbalta]
    include: {715259: duloxetine}
  bupropion:
    aliases: [Wellbutrin, Zyban]
    include: {750982: bupropion}
  varenicline:
    aliases: [Chantix, Champix]
    include: {780442: varenicline}
  trazodone:
    aliases: [Desyrel]
    include: {703547: trazodone}
  mirtazapine:
    aliases: [Remeron]
    include: {725131: mirtazapine}
  quetiapine:
    aliases: [Seroquel]
    include: {766814: quetiapine}
  clozapine:
    aliases: [Clozaril]
    include: {800878: clozapine}
  risperidone:
    aliases: [Risperdal]
    include: {735979: risperidone}
  olanzapine:
    aliases: [Zyprexa]
    include: {785788: olanzapine}
  lithium:
    aliases: [Lithobid]
    include: {751246: lithium carbonate, 767410: lithium citrate}
  aripiprazole:
    aliases: [Abilify]
    include: {757688: aripiprazole}
  alprazolam:
    aliases: [Xanax]
    include: {781039: alprazolam}
  lorazepam:
    aliases: [Ativan]
    include: {791967: lorazepam}
  diazepam:
    aliases: [Valium]
    include: {723013: diazepam}
  clonazepam:
    aliases: [Klonopin]
    include: {798874: clonazepam}
  zolpidem:
    aliases: [Ambien]
    include: {744740: zolpidem}
  methylphenidate:
    aliases: [Ritalin, Concerta]
    include: {705944: methylphenidate}
  venlafaxine:
    aliases: [Effexor]
    include: {743670: venlafaxine}
  gabapentin:
    aliases: [Neurontin]
    include: {797399: gabapentin}
  pregabalin:
    aliases: [Lyrica]
    include: {734354: pregabalin}
  donepezil:
    aliases: [Aricept]
    include: {715997: donepezil}
  levetiracetam:
    aliases: [Keppra]
    include: {711584: levetiracetam}
  valproate:
    aliases: [valproic acid, sodium valproate, divalproex, Depakote, VPA, Depakene, Epilim]
    include: {745466: valproate}
  lamotrigine:
    aliases: [Lamictal]
    include: {705103: lamotrigine}
  carbamazepine:
    aliases: [Tegretol]
    include: {740275: carbamazepine}
  methotrexate:
    aliases: [MTX, Trexall]
    include: {1305058: methotrexate}
  tacrolimus:
    aliases: [Prograf, tacro, FK506, Envarsus]
    include: {950637: tacrolimus}
  isotretinoin:
    aliases: [Accutane]
    include: {984232: isotretinoin}
  adalimumab:
    aliases: [Humira]
    include: {1119119: adalimumab}
  etanercept:
    aliases: [Enbrel]
    include: {1151789: etanercept}
  infliximab:
    aliases: [Remicade]
    include: {937368: infliximab}
  hydroxychloroquine:
    aliases: [Plaquenil, HCQ]
    include: {1777087: hydroxychloroquine}
  levothyroxine:
    aliases: [Synthroid, Levoxyl, L-thyroxine, Euthyrox, Unithroid, LT4]
    include: {1501700: levothyroxine}
  allopurinol:
    aliases: [Zyloprim]
    include: {1167322: allopurinol}
  alendronate:
    aliases: [Fosamax]
    include: {1557272: alendronate}
  tamoxifen:
    aliases: [Nolvadex]
    include: {1436678: tamoxifen}
  pembrolizumab:
    aliases: [Keytruda, pembro]
    include: {45775965: pembrolizumab}
  tamsulosin:
    aliases: [Flomax]
    include: {924566: tamsulosin}
  sildenafil:
    aliases: [Viagra, Revatio]
    include: {1316262: sildenafil}
  amoxicillin:
    aliases: [amox, Amoxil]
    include: {1713332: amoxicillin}
  clavulanate:
    aliases: [amoxicillin-clavulanate, amoxicillin/clavulanate, co-amoxiclav, Augmentin, amox-clav, amox/clav]
    include: {1759842: clavulanate}
  azithromycin:
    aliases: [Zithromax, azithro, Z-pak, zpak, Z-pack]
    include: {1734104: azithromycin}
  doxycycline:
    aliases: [doxy, Vibramycin]
    include: {1738521: doxycycline}
  metronidazole:
    aliases: [Flagyl]
    include: {1707164: metronidazole}
  ciprofloxacin:
    aliases: [Cipro]
    include: {1797513: ciprofloxacin}
  trimethoprim_sulfamethoxazole:
    name: trimethoprim-sulfamethoxazole
    aliases: [TMP-SMX, TMP/SMX, SMX-TMP, Bactrim, Septra, co-trimoxazole, cotrimoxazole, sulfamethoxazole-trimethoprim,
      trimethoprim/sulfamethoxazole, sulfamethoxazole/trimethoprim]
    include: {1836430: sulfamethoxazole}
  nitrofurantoin:
    aliases: [Macrobid, Macrodantin]
    include: {920293: nitrofurantoin}
  piperacillin:
    aliases: [piperacillin-tazobactam, piperacillin/tazobactam, pip-tazo, Zosyn, pip/tazo, piptazo, Tazocin]
    include: {1746114: piperacillin}
  levofloxacin:
    aliases: [Levaquin]
    include: {1742253: levofloxacin}
  cephalexin:
    aliases: [Keflex, cefalexin]
    include: {1786621: cephalexin}
  ceftriaxone:
    aliases: [Rocephin]
    include: {1777806: ceftriaxone}
  vancomycin:
    aliases: [vanco, vanc, Vancocin]
    include: {1707687: vancomycin}
  oseltamivir:
    aliases: [Tamiflu]
    include: {1799139: oseltamivir}
  abatacept:
    aliases: [Orencia]
    include: {1186087: abatacept}
  abemaciclib:
    aliases: [Verzenio]
    include: {792649: abemaciclib}
  acalabrutinib:
    aliases: [Calquence]
    include: {792764: acalabrutinib}
  acamprosate:
    aliases: [Campral]
    include: {19043959: acamprosate}
  acetazolamide:
    aliases: [Diamox]
    include: {929435: acetazolamide}
  acyclovir:
    aliases: [aciclovir, Zovirax]
    include: {1703687: acyclovir}
  alteplase:
    aliases: [tPA, Activase, rtPA]
    include: {1347450: alteplase}
  amitriptyline:
    aliases: [Elavil]
    include: {710062: amitriptyline}
  anastrozole:
    aliases: [Arimidex]
    include: {1348265: anastrozole}
  atezolizumab:
    aliases: [atezo, Tecentriq]
    include: {42629079: atezolizumab}
  atomoxetine:
    aliases: [Strattera]
    include: {742185: atomoxetine}
  azathioprine:
    aliases: [Imuran]
    include: {19014878: azathioprine}
  azacitidine:
    aliases: [Vidaza]
    include: {1314865: azacitidine}
  baricitinib:
    aliases: [Olumiant]
    include: {1510627: baricitinib}
  belimumab:
    aliases: [Benlysta]
    include: {40236987: belimumab}
  benazepril:
    aliases: [Lotensin]
    include: {1335471: benazepril}
  benzonatate:
    aliases: [Tessalon]
    include: {1136601: benzonatate}
  benztropine:
    aliases: [Cogentin]
    include: {719174: benztropine}
  bevacizumab:
    aliases: [Avastin]
    include: {1397141: bevacizumab}
  bicalutamide:
    aliases: [Casodex]
    include: {1344381: bicalutamide}
  bisacodyl:
    aliases: [Dulcolax]
    include: {924939: bisacodyl}
  bivalirudin:
    aliases: [Angiomax, bival]
    include: {19084670: bivalirudin}
  bortezomib:
    aliases: [Velcade]
    include: {1336825: bortezomib}
  buspirone:
    aliases: [Buspar]
    include: {733301: buspirone}
  candesartan:
    aliases: [Atacand]
    include: {1351557: candesartan}
  capecitabine:
    aliases: [Xeloda]
    include: {1337620: capecitabine}
  carboplatin:
    aliases: [Paraplatin]
    include: {1344905: carboplatin}
  cefazolin:
    aliases: [Ancef]
    include: {1771162: cefazolin}
  cefdinir:
    aliases: [Omnicef]
    include: {1796458: cefdinir}
  cefepime:
    aliases: [Maxipime]
    include: {1748975: cefepime}
  ceftazidime:
    aliases: [ceftaz, Fortaz]
    include: {1776684: ceftazidime}
  cefuroxime:
    aliases: [Ceftin]
    include: {1778162: cefuroxime}
  cetirizine:
    aliases: [Zyrtec]
    include: {1149196: cetirizine}
  cetuximab:
    aliases: [Erbitux]
    include: {1315411: cetuximab}
  chlordiazepoxide:
    aliases: [Librium]
    include: {990678: chlordiazepoxide}
  chlorpromazine:
    aliases: [Thorazine]
    include: {794852: chlorpromazine}
  chlorthalidone:
    aliases: [chlortalidone]
    include: {1395058: chlorthalidone}
  cilostazol:
    aliases: [Pletal]
    include: {1350310: cilostazol}
  cinacalcet:
    aliases: [Sensipar]
    include: {1548111: cinacalcet}
  cisplatin:
    aliases: [CDDP]
    include: {1397599: cisplatin}
  clarithromycin:
    aliases: [Biaxin, clarithro]
    include: {1750500: clarithromycin}
  clindamycin:
    aliases: [clinda, Cleocin]
    include: {997881: clindamycin}
  clonidine:
    aliases: [Catapres]
    include: {1398937: clonidine}
  colchicine:
    aliases: [Colcrys]
    include: {1101554: colchicine}
  cyclobenzaprine:
    aliases: [Flexeril]
    include: {778711: cyclobenzaprine}
  cyclophosphamide:
    aliases: [Cytoxan]
    include: {1310317: cyclophosphamide}
  cyclosporine:
    aliases: [ciclosporin, cyclosporin, Neoral]
    include: {19010482: cyclosporine}
  cytarabine:
    aliases: [ara-C]
    include: {1311078: cytarabine}
  dalteparin:
    aliases: [Fragmin]
    include: {1301065: dalteparin}
  daptomycin:
    aliases: [dapto, Cubicin]
    include: {1786617: daptomycin}
  daratumumab:
    aliases: [Darzalex]
    include: {35605744: daratumumab}
  dasatinib:
    aliases: [Sprycel]
    include: {1358436: dasatinib}
  desmopressin:
    aliases: [DDAVP]
    include: {1517070: desmopressin}
  desvenlafaxine:
    aliases: [Pristiq]
    include: {717607: desvenlafaxine}
  dexamethasone:
    aliases: [Decadron]
    include: {1518254: dexamethasone}
  dexmedetomidine:
    aliases: [Precedex]
    include: {19061088: dexmedetomidine}
  dicyclomine:
    aliases: [Bentyl]
    include: {924724: dicyclomine}
  diphenhydramine:
    aliases: [Benadryl]
    include: {1129625: diphenhydramine}
  disulfiram:
    aliases: [Antabuse]
    include: {735850: disulfiram}
  dobutamine:
    aliases: [Dobutrex]
    include: {1337720: dobutamine}
  docetaxel:
    aliases: [Taxotere]
    include: {1315942: docetaxel}
  docusate:
    aliases: [Colace]
    include: {941258: docusate}
  dofetilide:
    aliases: [Tikosyn]
    include: {1362979: dofetilide}
  dolutegravir:
    aliases: [Tivicay]
    include: {43560385: dolutegravir}
  doxazosin:
    aliases: [Cardura]
    include: {1363053: doxazosin}
  doxorubicin:
    aliases: [Adriamycin]
    include: {1338512: doxorubicin}
  durvalumab:
    aliases: [durva, Imfinzi]
    include: {1594034: durvalumab}
  dutasteride:
    aliases: [Avodart]
    include: {989482: dutasteride}
  enalapril:
    aliases: [Vasotec]
    include: {1341927: enalapril}
  eplerenone:
    aliases: [Inspra]
    include: {1309799: eplerenone}
  erenumab:
    aliases: [Aimovig]
    include: {1510467: erenumab}
  erlotinib:
    aliases: [Tarceva]
    include: {1325363: erlotinib}
  ertapenem:
    aliases: [erta, Invanz]
    include: {1717963: ertapenem}
  eszopiclone:
    aliases: [Lunesta]
    include: {757352: eszopiclone}
  exenatide:
    aliases: [Byetta, Bydureon]
    include: {1583722: exenatide}
  febuxostat:
    aliases: [Uloric]
    include: {19017742: febuxostat}
  fenofibrate:
    aliases: [Tricor]
    include: {1551803: fenofibrate}
  fexofenadine:
    aliases: [Allegra]
    include: {1153428: fexofenadine}
  fidaxomicin:
    aliases: [Dificid]
    include: {40239985: fidaxomicin}
  filgrastim:
    aliases: [Neupogen]
    include: {1304850: filgrastim}
  finasteride:
    aliases: [Proscar]
    include: {996416: finasteride}
  fingolimod:
    aliases: [Gilenya]
    include: {40226579: fingolimod}
  flecainide:
    aliases: [Tambocor]
    include: {1354860: flecainide}
  fluconazole:
    aliases: [Diflucan, fluc]
    include: {1754994: fluconazole}
  fludrocortisone:
    aliases: [Florinef]
    include: {1555120: fludrocortisone}
  fluorouracil:
    aliases: [5-FU, 5FU, 5-fluorouracil]
    include: {955632: fluorouracil}
  fondaparinux:
    aliases: [Arixtra]
    include: {1315865: fondaparinux}
  fulvestrant:
    aliases: [Faslodex]
    include: {1304044: fulvestrant}
  gemcitabine:
    aliases: [Gemzar]
    include: {1314924: gemcitabine}
  gemfibrozil:
    aliases: [Lopid]
    include: {1558242: gemfibrozil}
  golimumab:
    aliases: [Simponi]
    include: {19041065: golimumab}
  guselkumab:
    aliases: [Tremfya]
    include: {1593700: guselkumab}
  haloperidol:
    aliases: [Haldol]
    include: {766529: haloperidol}
  hydromorphone:
    aliases: [Dilaudid]
    include: {1126658: hydromorphone}
  hydroxyurea:
    aliases: [Hydrea, hydroxycarbamide]
    include: {1377141: hydroxyurea}
  hydroxyzine:
    aliases: [Atarax, Vistaril]
    include: {777221: hydroxyzine}
  ibandronate:
    aliases: [Boniva]
    include: {1512480: ibandronate}
  ibrutinib:
    aliases: [Imbruvica]
    include: {44507848: ibrutinib}
  imatinib:
    aliases: [Gleevec]
    include: {1304107: imatinib}
  indomethacin:
    aliases: [Indocin]
    include: {1178663: indomethacin}
  ipilimumab:
    aliases: [Yervoy]
    include: {40238188: ipilimumab}
  ipratropium:
    aliases: [Atrovent]
    include: {1112921: ipratropium}
  irbesartan:
    aliases: [Avapro]
    include: {1347384: irbesartan}
  lacosamide:
    aliases: [Vimpat]
    include: {19087394: lacosamide}
  lansoprazole:
    aliases: [Prevacid]
    include: {929887: lansoprazole}
  leflunomide:
    aliases: [Arava]
    include: {1101898: leflunomide}
  lenalidomide:
    aliases: [Revlimid]
    include: {19026972: lenalidomide}
  letrozole:
    aliases: [Femara]
    include: {1315946: letrozole}
  leuprolide:
    aliases: [Lupron]
    include: {1351541: leuprolide}
  levalbuterol:
    aliases: [Xopenex]
    include: {1192218: levalbuterol}
  levodopa:
    aliases: [L-dopa]
    include: {789578: levodopa}
  linezolid:
    aliases: [Zyvox]
    include: {1736887: linezolid}
  lisdexamfetamine:
    aliases: [Vyvanse]
    include: {709567: lisdexamfetamine}
  loperamide:
    aliases: [Imodium]
    include: {991876: loperamide}
  loratadine:
    aliases: [Claritin]
    include: {1107830: loratadine}
  lovastatin:
    aliases: [Mevacor]
    include: {1592085: lovastatin}
  meclizine:
    aliases: [Antivert]
    include: {994341: meclizine}
  memantine:
    aliases: [Namenda]
    include: {701322: memantine}
  meperidine:
    aliases: [Demerol, pethidine]
    include: {1102527: meperidine}
  mercaptopurine:
    aliases: [6-MP, 6MP]
    include: {1436650: mercaptopurine}
  meropenem:
    aliases: [mero, Merrem]
    include: {1709170: meropenem}
  mesalamine:
    aliases: [mesalazine, Lialda, Asacol, Pentasa]
    include: {968426: mesalamine}
  methimazole:
    aliases: [Tapazole]
    include: {1504620: methimazole}
  methocarbamol:
    aliases: [Robaxin]
    include: {704943: methocarbamol}
  methylprednisolone:
    aliases: [methylpred, Medrol, Solu-Medrol, Solumedrol]
    include: {1506270: methylprednisolone}
  metoclopramide:
    aliases: [Reglan]
    include: {906780: metoclopramide}
  metolazone:
    aliases: [Zaroxolyn]
    include: {907013: metolazone}
  micafungin:
    aliases: [Mycamine]
    include: {19018013: micafungin}
  modafinil:
    aliases: [Provigil]
    include: {710650: modafinil}
  moxifloxacin:
    aliases: [moxi, Avelox]
    include: {1716903: moxifloxacin}
  mupirocin:
    aliases: [Bactroban]
    include: {951511: mupirocin}
  naltrexone:
    aliases: [Revia]
    include: {1714319: naltrexone}
  natalizumab:
    aliases: [Tysabri]
    include: {735843: natalizumab}
  nebivolol:
    aliases: [Bystolic]
    include: {1314577: nebivolol}
  nicardipine:
    aliases: [Cardene]
    include: {1318137: nicardipine}
  nifedipine:
    aliases: [Procardia, Adalat]
    include: {1318853: nifedipine}
  nintedanib:
    aliases: [Ofev]
    include: {45775396: nintedanib}
  nivolumab:
    aliases: [nivo, Opdivo]
    include: {45892628: nivolumab}
  norepinephrine:
    aliases: [norepi, Levophed, noradrenaline]
    include: {1321341: norepinephrine}
  nortriptyline:
    aliases: [Pamelor]
    include: {721724: nortriptyline}
  ocrelizumab:
    aliases: [Ocrevus]
    include: {1593457: ocrelizumab}
  octreotide:
    aliases: [Sandostatin]
    include: {1522957: octreotide}
  olmesartan:
    aliases: [Benicar]
    include: {40226742: olmesartan}
  omalizumab:
    aliases: [Xolair]
    include: {1110942: omalizumab}
  osimertinib:
    aliases: [Tagrisso]
    include: {35605522: osimertinib}
  oxaliplatin:
    aliases: [Eloxatin]
    include: {1318011: oxaliplatin}
  oxcarbazepine:
    aliases: [Trileptal]
    include: {718122: oxcarbazepine}
  oxybutynin:
    aliases: [Ditropan]
    include: {918906: oxybutynin}
  paclitaxel:
    aliases: [Taxol]
    include: {1378382: paclitaxel}
  palbociclib:
    aliases: [palbo, Ibrance]
    include: {45892075: palbociclib}
  paliperidone:
    aliases: [Invega]
    include: {703244: paliperidone}
  paroxetine:
    aliases: [Paxil]
    include: {722031: paroxetine}
  pegfilgrastim:
    aliases: [Neulasta]
    include: {1325608: pegfilgrastim}
  pemetrexed:
    aliases: [Alimta]
    include: {1304919: pemetrexed}
  pertuzumab:
    aliases: [Perjeta]
    include: {42801287: pertuzumab}
  phenobarbital:
    aliases: [phenobarb, phenobarbitone]
    include: {734275: phenobarbital}
  phentermine:
    aliases: [Adipex]
    include: {735340: phentermine}
  phenytoin:
    aliases: [Dilantin]
    include: {740910: phenytoin}
  pramipexole:
    aliases: [Mirapex]
    include: {720810: pramipexole}
  prazosin:
    aliases: [Minipress]
    include: {1350489: prazosin}
  prochlorperazine:
    aliases: [Compazine]
    include: {752061: prochlorperazine}
  promethazine:
    aliases: [Phenergan]
    include: {1153013: promethazine}
  propofol:
    aliases: [Diprivan]
    include: {753626: propofol}
  propranolol:
    aliases: [Inderal]
    include: {1353766: propranolol}
  propylthiouracil:
    aliases: [PTU]
    include: {1554072: propylthiouracil}
  pyridostigmine:
    aliases: [Mestinon]
    include: {759740: pyridostigmine}
  raloxifene:
    aliases: [Evista]
    include: {1513103: raloxifene}
  ranitidine:
    aliases: [Zantac]
    include: {961047: ranitidine}
  ranolazine:
    aliases: [Ranexa]
    include: {1337107: ranolazine}
  ribociclib:
    aliases: [Kisqali]
    include: {1592911: ribociclib}
  rifampin:
    aliases: [rifampicin]
    include: {1763204: rifampin}
  rifaximin:
    aliases: [Xifaxan]
    include: {1735947: rifaximin}
  rimegepant:
    aliases: [Nurtec]
    include: {37498993: rimegepant}
  risankizumab:
    aliases: [Skyrizi]
    include: {1511348: risankizumab}
  risedronate:
    aliases: [Actonel]
    include: {1516800: risedronate}
  rituximab:
    aliases: [ritux, Rituxan]
    include: {1314273: rituximab}
  rivastigmine:
    aliases: [Exelon]
    include: {733523: rivastigmine}
  rizatriptan:
    aliases: [Maxalt]
    include: {1154077: rizatriptan}
  ropinirole:
    aliases: [Requip]
    include: {713823: ropinirole}
  rosiglitazone:
    aliases: [Avandia]
    include: {1547504: rosiglitazone}
  saxagliptin:
    aliases: [Onglyza]
    include: {40166035: saxagliptin}
  sevelamer:
    aliases: [Renvela, Renagel]
    include: {952004: sevelamer}
  sirolimus:
    aliases: [Rapamune, rapamycin]
    include: {19034726: sirolimus}
  solifenacin:
    aliases: [Vesicare]
    include: {916005: solifenacin}
  sotalol:
    aliases: [Betapace]
    include: {1370109: sotalol}
  sucralfate:
    aliases: [Carafate]
    include: {1036228: sucralfate}
  sulfasalazine:
    aliases: [SSZ, Azulfidine]
    include: {964339: sulfasalazine}
  sumatriptan:
    aliases: [Imitrex]
    include: {1140643: sumatriptan}
  tadalafil:
    aliases: [Cialis]
    include: {1336926: tadalafil}
  telmisartan:
    aliases: [Micardis]
    include: {1317640: telmisartan}
  temazepam:
    aliases: [Restoril]
    include: {836715: temazepam}
  temozolomide:
    aliases: [Temodar]
    include: {1341149: temozolomide}
  terbinafine:
    aliases: [Lamisil]
    include: {1741309: terbinafine}
  teriparatide:
    aliases: [Forteo]
    include: {1521987: teriparatide}
  tizanidine:
    aliases: [Zanaflex]
    include: {778474: tizanidine}
  tobramycin:
    aliases: [tobra]
    include: {902722: tobramycin}
  tocilizumab:
    aliases: [toci, Actemra]
    include: {40171288: tocilizumab}
  tofacitinib:
    aliases: [Xeljanz]
    include: {42904205: tofacitinib}
  tolterodine:
    aliases: [Detrol]
    include: {913782: tolterodine}
  topiramate:
    aliases: [Topamax]
    include: {742267: topiramate}
  trastuzumab:
    aliases: [Herceptin]
    include: {1387104: trastuzumab}
  ubrogepant:
    aliases: [Ubrelvy]
    include: {37498244: ubrogepant}
  ustekinumab:
    aliases: [Stelara]
    include: {40161532: ustekinumab}
  valacyclovir:
    aliases: [Valtrex, valaciclovir]
    include: {1717704: valacyclovir}
  valganciclovir:
    aliases: [Valcyte]
    include: {1703063: valganciclovir}
  verapamil:
    aliases: [Calan]
    include: {1307863: verapamil}
  voriconazole:
    aliases: [vori, Vfend]
    include: {1714277: voriconazole}
  vortioxetine:
    aliases: [Trintellix]
    include: {44507700: vortioxetine}
  ziprasidone:
    aliases: [Geodon]
    include: {712615: ziprasidone}
  influenza_vaccine:
    aliases: [flu shot, flu vaccine, flu jab, flu vaccination, influenza vaccination, influenza immunization,
      influenza shot]
    include: {40213154: seasonal influenza vaccine, 46275993: influenza a virus (h1n1) antigen,
      46275996: influenza a virus (h3n2) antigen, 46275999: influenza b virus antigen}
    forms: [40164828, 40166605, 40213140, 40213141, 40213142, 40213143, 40213144, 40213145, 40213146, 40213147,
      40213148, 40213149, 40213150, 40213151, 40213152, 40213153, 40213155, 40213156, 40213157, 40213158, 40213186,
      40213187, 40213188, 40213189, 40213327, 40225012, 40225028, 42873956, 42873961, 43531944]
  shingles_vaccine:
    aliases: [zoster vaccine, shingles vaccination, shingles shot, zoster vaccination, herpes zoster vaccine,
      zoster shot, Shingrix, Zostavax]
    include: {706103: recombinant shingles vaccine, 40213260: live shingles vaccine}
  covid_19_vaccine:
    name: COVID-19 vaccine
    aliases: [COVID vaccine, COVID shot, COVID vaccination, COVID-19 vaccination, COVID jab, SARS-CoV-2 vaccine]
    include: {37003432: mRNA COVID-19 vaccine, 37003436: Pfizer's vaccine, 37003518: Moderna's vaccine,
      739906: Janssen's vaccine}
    forms: [702677, 702678, 702866, 724905, 724906, 724907]
  hepatitis_b_vaccine:
    name: hepatitis B vaccine
    aliases: [hepatitis B vaccination, hep B vaccine, HBV vaccine, hep B shot, hep B vaccination]
    include: {528323: hepatitis b surface antigen vaccine, 40213306: hepatitis B vaccine for adults,
      40213304: hepatitis B vaccine for children}
  mmr_vaccine:
    name: MMR vaccine
    aliases: [MMR vaccination, MMR shot]
    include: {40213183: "measles, mumps and rubella vaccine"}
  tdap_vaccine:
    name: Tdap vaccine
    aliases: [Tdap, Tdap shot, Tdap vaccination]
    include: {40213230: Tdap vaccine}

  # Diabetes
  insulin:
    include: {35605670: insulin argine, 1531601: "insulin aspart protamine, human", 1567198: "insulin aspart, human",
      35602717: insulin degludec, 1516976: insulin detemir, 1502905: insulin glargine,
      1544838: "insulin glulisine, human", 1588986: "insulin human, rdna origin", 46221581: insulin isophane,
      1550023: insulin lispro, 1513876: "insulin lispro protamine, human", 1590165: "insulin, regular, beef-pork",
      1596977: "insulin, regular, human", 1586346: "insulin, regular, pork", 1513843: "lente insulin, beef-pork",
      1513849: "lente insulin, human", 1562586: "lente insulin, pork", 1586369: "ultralente insulin, human"}
  sulfonylureas:
    include: {1530014: acetohexamide, 19033498: carbutamide, 1594973: chlorpropamide, 19001409: glibornuride,
      19059796: gliclazide, 1597756: glimepiride, 1560171: glipizide, 19097821: gliquidone, 1559684: glyburide,
      1502809: tolazamide, 1502855: tolbutamide}
  dpp_4_inhibitors:
    name: DPP-4 inhibitors
    aliases: [DPP4 inhibitors, gliptins, DPP4i, DPP-4i, DPP4, DPP-4, dipeptidyl peptidase-4 inhibitors]
    include: {43013884: alogliptin, 40239216: linagliptin, 40166035: saxagliptin, 1580747: sitagliptin,
      19122137: vildagliptin}
  sglt2_inhibitors:
    name: SGLT2 inhibitors
    aliases: [SGLT-2 inhibitors, SGLT2i, SGLT2, SGLT2s, SGLT-2, SGLT-2i, gliflozins,
      sodium-glucose cotransporter-2 inhibitors, flozins]
    phenotypes: [1054]
    include: {43526465: canagliflozin, 44785829: dapagliflozin, 45774751: empagliflozin, 793293: ertugliflozin}
  glp_1_receptor_agonists:
    name: GLP-1 receptor agonists
    aliases: [GLP-1 agonists, GLP1 agonists, GLP-1 RA, GLP-1, GLP-1s, GLP1, GLP1s, GLP1 RA, GLP1RA, GLP-1RA, GLP-1 RAs,
      GLP1 receptor agonists, GLP-1 analogs, GLP-1 analogues, glucagon-like peptide-1 receptor agonists]
    phenotypes: [1038]
    include: {44816332: albiglutide, 45774435: dulaglutide, 1583722: exenatide, 40170911: liraglutide,
      44506754: lixisenatide, 793143: semaglutide, 779705: tirzepatide}
  thiazolidinediones:
    aliases: [glitazones, TZD]
    include: {1525215: pioglitazone, 1547504: rosiglitazone, 1515249: troglitazone}
  meglitinides:
    aliases: [glinides]
    include: {1502826: nateglinide, 1516766: repaglinide}
  alpha_glucosidase_inhibitors:
    name: alpha-glucosidase inhibitors
    include: {1529331: acarbose, 1510202: miglitol}
  glucose_lowering_drugs:
    name: glucose-lowering drugs
    aliases: [antidiabetics, antidiabetic drugs, diabetes medications, antidiabetic medications, antidiabetic agents,
      anti-diabetic drugs, anti-diabetic medications, diabetes drugs, diabetes meds, glucose-lowering medications,
      glucose-lowering therapy, antihyperglycemics, hypoglycemic agents]
    parts: [metformin, insulin, sulfonylureas, dpp_4_inhibitors, sglt2_inhibitors, glp_1_receptor_agonists,
      thiazolidinediones, meglitinides, alpha_glucosidase_inhibitors]
    include: {1517998: pramlintide}

  # Heart and vessels
  statins:
    aliases: [HMG-CoA reductase inhibitors]
    include: {1545958: atorvastatin, 1592180: cerivastatin, 1549686: fluvastatin, 1592085: lovastatin,
      40165636: pitavastatin, 1551860: pravastatin, 1510813: rosuvastatin, 1539403: simvastatin}
  fibrates:
    include: {19022956: bezafibrate, 19050375: ciprofibrate, 1598658: clofibrate, 1551803: fenofibrate,
      1558242: gemfibrozil}
  bile_acid_sequestrants:
    include: {19095309: cholestyramine resin, 1518148: colesevelam, 1501617: colestipol}
  pcsk9_inhibitors:
    name: PCSK9 inhibitors
    aliases: [PCSK9i, PCSK9]
    include: {46275447: alirocumab, 46287466: evolocumab, 1758562: inclisiran}
  lipid_lowering_drugs:
    name: lipid-lowering drugs
    aliases: [lipid-lowering therapy, lipid-lowering agents, lipid-lowering medications, cholesterol medications, LLT,
      cholesterol meds, cholesterol drugs]
    parts: [statins, fibrates, bile_acid_sequestrants, pcsk9_inhibitors]
    include: {1526475: ezetimibe, 1560305: omega-3 acid ethyl esters (usp), 19051463: probucol}
  ace_inhibitors:
    name: ACE inhibitors
    aliases: [ACEi, angiotensin-converting enzyme inhibitors, ACE-I, ACE inh]
    include: {1335471: benazepril, 1340128: captopril, 19050216: cilazapril, 1341927: enalapril, 1342001: enalaprilat,
      1363749: fosinopril, 1308216: lisinopril, 1310756: moexipril, 1373225: perindopril, 1331235: quinapril,
      1334456: ramipril, 1342439: trandolapril}
  angiotensin_receptor_blockers:
    aliases: [ARB, ARBs, angiotensin II receptor blockers, angiotensin receptor antagonists,
      angiotensin II receptor antagonists, sartans]
    include: {40235485: azilsartan, 1351557: candesartan, 1346686: eprosartan, 1347384: irbesartan, 1367500: losartan,
      40226742: olmesartan, 1317640: telmisartan, 1308842: valsartan}
  renin_angiotensin_inhibitors:
    name: renin-angiotensin inhibitors
    aliases: [RAS inhibitors, RASi, RAS blockers, ACEi/ARB, ACE/ARB, ACE inhibitor/ARB, ACE-I/ARB]
    parts: [ace_inhibitors, angiotensin_receptor_blockers]
  beta_blockers:
    aliases: [betablockers, β-blockers, beta-adrenergic blockers, b-blockers, beta-blocking agents, BB]
    phenotypes: [1036]
    include: {1319998: acebutolol, 1314002: atenolol, 1322081: betaxolol, 1338005: bisoprolol, 1346823: carvedilol,
      19049145: celiprolol, 19063575: esmolol, 1386957: labetalol, 1307046: metoprolol, 1313200: nadolol,
      1314577: nebivolol, 1327978: penbutolol, 1345858: pindolol, 1353766: propranolol, 1370109: sotalol}
  dihydropyridines:
    aliases: [dihydropyridine calcium channel blockers, DHP CCB]
    phenotypes: [1048]
    include: {1332418: amlodipine, 19089969: clevidipine, 1353776: felodipine, 1326012: isradipine,
      19004539: lacidipine, 19015802: lercanidipine, 1318137: nicardipine, 1318853: nifedipine, 1319133: nimodipine,
      1319880: nisoldipine}
  calcium_channel_blockers:
    aliases: [CCB, calcium antagonists, calcium channel antagonists, Ca channel blockers]
    parts: [dihydropyridines]
    include: {1319751: bepridil, 1328165: diltiazem, 1345141: mibefradil, 1307863: verapamil}
  thiazides:
    aliases: [thiazide diuretics]
    include: {1316354: bendroflumethiazide, 19036731: benzthiazide, 992590: chlorothiazide, 1395058: chlorthalidone,
      19082886: cyclothiazide, 974166: hydrochlorothiazide, 1376289: hydroflumethiazide, 978555: indapamide,
      905273: methyclothiazide, 907013: metolazone, 948787: polythiazide, 19081320: quinethazone,
      904639: trichlormethiazide}
  loop_diuretics:
    include: {932745: bumetanide, 987406: ethacrynate, 956874: furosemide, 942350: torsemide}
  mineralocorticoid_receptor_antagonists:
    aliases: [aldosterone antagonists]
    include: {1309799: eplerenone, 1537451: finerenone, 970250: spironolactone}
  potassium_sparing_diuretics:
    name: potassium-sparing diuretics
    parts: [mineralocorticoid_receptor_antagonists]
    include: {991382: amiloride, 904542: triamterene}
  diuretics:
    aliases: [water pills]
    parts: [thiazides, loop_diuretics, potassium_sparing_diuretics]
  alpha_blockers:
    include: {930021: alfuzosin, 1363053: doxazosin, 19078808: indoramin, 1350489: prazosin, 19012925: silodosin,
      924566: tamsulosin, 1341238: terazosin}
  antihypertensives:
    aliases: [antihypertensive drugs, antihypertensive medications, blood pressure medications, antihypertensive agents,
      antihypertensive therapy, anti-hypertensive drugs, anti-hypertensive medications, BP meds, BP medications,
      blood pressure meds, anti-hypertensives, antiHTN meds, HTN meds, blood pressure pills]
    parts: [ace_inhibitors, angiotensin_receptor_blockers, beta_blockers, calcium_channel_blockers, diuretics]
    include: {1317967: aliskiren, 1398937: clonidine, 1363053: doxazosin, 1366237: guanabenz, 1400959: guanadrel,
      1366279: guanethidine, 1373928: hydralazine, 1305447: methyldopa, 19011021: moxonidine, 1350489: prazosin,
      1362225: reserpine, 1341238: terazosin}
  antiarrhythmics:
    aliases: [antiarrhythmic drugs, anti-arrhythmics, anti-arrhythmic drugs, antiarrhythmic agents,
      antiarrhythmic medications]
    include: {19105879: ajmaline, 1309944: amiodarone, 19038998: bretylium, 1335606: disopyramide, 1362979: dofetilide,
      40163615: dronedarone, 1354860: flecainide, 19050087: ibutilide, 1307542: mexiletine, 1351461: procainamide,
      1353256: propafenone, 1360421: quinidine, 1370109: sotalol, 1351447: tocainide}
  nitrates:
    include: {19045644: erythrityl tetranitrate, 1383815: isosorbide, 1383925: isosorbide dinitrate,
      1361711: nitroglycerin}
  vasopressors:
    aliases: [pressors]
    include: {1337860: dopamine, 1343916: epinephrine, 1321341: norepinephrine, 1135766: phenylephrine,
      1507835: vasopressin (usp)}
  vitamin_k_antagonists:
    name: vitamin K antagonists
    aliases: [VKA]
    include: {19024063: acenocoumarol, 1332661: anisindione, 1325124: dicumarol, 19033934: phenindione,
      19035344: phenprocoumon, 1310149: warfarin}
  direct_oral_anticoagulants:
    aliases: [DOAC, NOAC, novel oral anticoagulants, direct-acting oral anticoagulants]
    include: {43013024: apixaban, 45775372: dabigatran, 40228152: dabigatran etexilate, 45892847: edoxaban,
      40241331: rivaroxaban}
  oral_anticoagulants:
    aliases: [OAC, oral anticoagulation, oral anticoagulant therapy]
    parts: [vitamin_k_antagonists, direct_oral_anticoagulants]
  low_molecular_weight_heparins:
    name: low-molecular-weight heparins
    aliases: [LMWH]
    include: {1301065: dalteparin, 1301025: enoxaparin, 1308473: tinzaparin}
  anticoagulants:
    aliases: [anticoagulation, anticoagulant therapy, anticoagulation therapy, anticoagulant drugs,
      anticoagulant medications, anti-coagulants, anti-coagulation, anticoag, anticoagulated]
    parts: [oral_anticoagulants, low_molecular_weight_heparins]
    include: {1322207: argatroban, 19084670: bivalirudin, 19026343: danaparoid, 1315865: fondaparinux, 1367571: heparin,
      19092139: lepirudin}
  p2y12_inhibitors:
    name: P2Y12 inhibitors
    aliases: [P2Y12 receptor antagonists, P2Y12 antagonists, P2Y12 receptor inhibitors, P2Y12i, P2Y12]
    include: {46275677: cangrelor, 1322184: clopidogrel, 40163718: prasugrel, 40241186: ticagrelor,
      1302398: ticlopidine}
  antiplatelets:
    aliases: [antiplatelet agents, antiplatelet therapy, antiplatelet drugs, antiplatelet medications, anti-platelets,
      anti-platelet agents, anti-platelet therapy, antiplt]
    parts: [p2y12_inhibitors]
    include: {19047423: abciximab, 1112807: aspirin, 1350310: cilostazol, 1331270: dipyridamole, 1322199: eptifibatide,
      19017067: tirofiban}
  antithrombotics:
    aliases: [antithrombotic therapy, antithrombotic drugs, antithrombotic agents]
    parts: [anticoagulants, antiplatelets]
  thrombolytics:
    aliases: [fibrinolytics, thrombolytic therapy, lytic therapy, thrombolytic agents]
    include: {1347450: alteplase, 19098548: tenecteplase, 1307515: urokinase}
  endothelin_receptor_antagonists:
    aliases: [endothelin antagonists]
    phenotypes: [762]
    include: {1337068: ambrisentan, 1321636: bosentan, 44507580: macitentan}
  pde5_inhibitors:
    name: PDE5 inhibitors
    aliases: [PDE-5 inhibitors, PDE5i, phosphodiesterase-5 inhibitors, phosphodiesterase type 5 inhibitors]
    include: {1316262: sildenafil, 1336926: tadalafil, 1311276: vardenafil}

  # Pain, inflammation and immunity
  cox_2_inhibitors:
    name: COX-2 inhibitors
    aliases: [coxibs, COX2i]
    include: {1118084: celecoxib, 19011355: etoricoxib, 19003570: parecoxib, 1189754: rofecoxib, 1103374: valdecoxib}
  nsaids:
    name: NSAIDs
    aliases: [nonsteroidal anti-inflammatory drugs, non-steroidal anti-inflammatory drugs,
      nonsteroidal anti-inflammatories, non-steroidal anti-inflammatories, nonsteroidal anti-inflammatory agents,
      non-steroidal anti-inflammatory agents, nonsteroidal anti-inflammatory medications,
      non-steroidal anti-inflammatory medications]
    parts: [cox_2_inhibitors]
    include: {19029393: aceclofenac, 1139179: bromfenac, 1124300: diclofenac, 1126128: diflunisal, 1195492: etodolac,
      1153928: fenoprofen, 1156378: flurbiprofen, 1177480: ibuprofen, 1178663: indomethacin, 1185922: ketoprofen,
      1136980: ketorolac, 1168079: magnesium salicylate, 1180182: meclofenamate, 1197736: mefenamate,
      1150345: meloxicam, 1113648: nabumetone, 1115008: naproxen, 1118045: oxaprozin, 1135710: phenylbutazone,
      1146810: piroxicam, 1137460: salsalate, 1236607: sulindac, 19100755: tiaprofenic acid, 1102917: tolmetin}
  opioids:
    aliases: [opiates, narcotics, opioid analgesics]
    include: {19059528: alfentanil, 1133201: buprenorphine, 1133732: butorphanol, 1201620: codeine, 19088393: dezocine,
      1189596: dihydrocodeine, 19050414: ethylmorphine, 1154029: fentanyl, 19022417: heroin, 1174888: hydrocodone,
      1126658: hydromorphone, 1189766: levorphanol, 1102527: meperidine, 19003010: meptazinol, 1103640: methadone,
      1110410: morphine, 1114122: nalbuphine, 923829: opium, 1124957: oxycodone, 1125765: oxymorphone,
      19129648: papaveretum, 922024: paregoric, 1130585: pentazocine, 1153664: propoxyphene, 19016749: remifentanil,
      19078219: sufentanil, 19026459: tapentadol, 1103314: tramadol}
  triptans:
    include: {1103552: almotriptan, 1189697: eletriptan, 1189458: frovatriptan, 1118117: naratriptan,
      1154077: rizatriptan, 1140643: sumatriptan, 1116031: zolmitriptan}
  cgrp_antagonists:
    name: CGRP antagonists
    aliases: [CGRP inhibitors]
    include: {701982: atogepant, 37499031: eptinezumab, 1510467: erenumab, 35200577: fremanezumab,
      35200800: galcanezumab, 37498993: rimegepant, 37498244: ubrogepant}
  muscle_relaxants:
    include: {715233: baclofen, 749910: carisoprodol, 795113: chlorzoxazone, 778711: cyclobenzaprine,
      711714: dantrolene, 780369: metaxalone, 704943: methocarbamol, 724394: orphenadrine, 778474: tizanidine}
  urate_lowering_drugs:
    name: urate-lowering drugs
    aliases: [urate-lowering therapy, ULT]
    include: {1167322: allopurinol, 19016754: benzbromarone, 19017742: febuxostat, 1151422: probenecid,
      1236493: sulfinpyrazone}
  corticosteroids:
    aliases: [glucocorticoids, steroids, corticosteroid therapy, steroid therapy]
    include: {930747: amcinonide, 1115572: beclomethasone, 920458: betamethasone, 939259: budesonide,
      902938: ciclesonide, 998415: clobetasol, 19005129: clobetasone, 950882: clocortolone, 19050907: cloprednol,
      1507705: cortisone, 19061907: cortivazol, 19086888: deflazacort, 917205: desonide, 917336: desoximetasone,
      1518254: dexamethasone, 960988: diflorasone, 19026096: diflucortolone, 19089579: difluprednate,
      1555120: fludrocortisone, 1196514: flunisolide, 996541: fluocinolone, 955252: fluocinonide,
      19055344: fluocortolone, 955583: fluorometholone, 956266: flurandrenolide, 1149380: fluticasone,
      966468: halcinonide, 949759: halobetasol, 975125: hydrocortisone, 967562: loteprednol etabonate,
      19009116: meprednisone, 1506270: methylprednisolone, 905233: mometasone, 19027186: paramethasone,
      928110: prednicarbate, 1550557: prednisolone, 1551099: prednisone, 19011127: prednylidene, 977421: rimexolone,
      903963: triamcinolone}
  conventional_dmards:
    name: conventional DMARDs
    aliases: [csDMARDs]
    include: {1114771: auranofin, 1777087: hydroxychloroquine, 1101898: leflunomide, 1305058: methotrexate,
      964339: sulfasalazine}
  tnf_inhibitors:
    name: TNF inhibitors
    aliases: [anti-TNF, TNFi, TNF blockers, TNF-alpha inhibitors, anti-TNF agents, anti-TNF therapy, TNF antagonists]
    phenotypes: [1040]
    include: {1119119: adalimumab, 912263: certolizumab pegol, 1151789: etanercept, 19041065: golimumab,
      937368: infliximab}
  jak_inhibitors:
    name: JAK inhibitors
    aliases: [Janus kinase inhibitors, JAKi]
    include: {1510627: baricitinib, 1361614: fedratinib, 35891916: filgotinib, 746600: momelotinib,
      40244464: ruxolitinib, 42904205: tofacitinib, 1361580: upadacitinib}
  il_6_inhibitors:
    name: IL-6 inhibitors
    aliases: [IL6i, anti-IL-6]
    include: {1594587: sarilumab, 44818461: siltuximab, 40171288: tocilizumab}
  il_17_inhibitors:
    name: IL-17 inhibitors
    aliases: [IL17i, anti-IL-17]
    include: {1592513: brodalumab, 35603563: ixekizumab, 45892883: secukinumab}
  il_23_inhibitors:
    name: IL-23 inhibitors
    aliases: [IL23i, anti-IL-23]
    phenotypes: [760]
    include: {1593700: guselkumab, 746977: mirikizumab, 1511348: risankizumab, 35200139: tildrakizumab}
  anti_cd20_antibodies:
    name: anti-CD20 antibodies
    aliases: [anti-CD20, anti-CD20 therapy]
    include: {44507676: obinutuzumab, 1593457: ocrelizumab, 40167582: ofatumumab, 1314273: rituximab}
  biologics:
    name: biologics for inflammatory disease
    aliases: [biologic DMARDs, bDMARDs, biologic agents, biologic therapy, biological agents, biological therapy,
      biologicals]
    parts: [tnf_inhibitors, il_6_inhibitors, il_17_inhibitors, il_23_inhibitors, anti_cd20_antibodies]
    include: {1186087: abatacept, 40236987: belimumab, 40161532: ustekinumab}
  dmards:
    name: DMARDs
    aliases: [disease-modifying antirheumatic drugs]
    parts: [conventional_dmards, biologics, jak_inhibitors]
  thiopurines:
    include: {19014878: azathioprine, 1436650: mercaptopurine}
  calcineurin_inhibitors:
    aliases: [CNI]
    include: {19010482: cyclosporine, 950637: tacrolimus}
  immunosuppressants:
    aliases: [immunosuppressives, immunosuppressive drugs, immunosuppressive agents, immunosuppressive medications,
      immunosuppressive therapy, immunosuppressive treatment, immunosuppressant drugs, immunosuppressant medications,
      immunosuppressant therapy]
    parts: [thiopurines, tnf_inhibitors, jak_inhibitors, il_6_inhibitors, il_17_inhibitors, il_23_inhibitors,
      anti_cd20_antibodies]
    include: {1186087: abatacept, 1312706: alemtuzumab, 40236987: belimumab, 1310317: cyclophosphamide,
      19010482: cyclosporine, 19011440: everolimus, 40226579: fingolimod, 1101898: leflunomide, 1305058: methotrexate,
      19003999: mycophenolate mofetil, 735843: natalizumab, 19034726: sirolimus, 950637: tacrolimus,
      40161532: ustekinumab, 19012565: mycophenolic acid}
  aminosalicylates:
    aliases: [5-ASA]
    include: {934262: balsalazide, 968426: mesalamine, 916282: olsalazine, 964339: sulfasalazine}
  bisphosphonates:
    include: {1557272: alendronate, 19024249: clodronic acid, 1552929: etidronate, 1512480: ibandronate,
      1511646: pamidronate, 1516800: risedronate, 19011064: tiludronic acid, 1524674: zoledronic acid}

  # Mind and brain
  ssris:
    name: SSRIs
    aliases: [selective serotonin reuptake inhibitors]
    include: {797617: citalopram, 715939: escitalopram, 755695: fluoxetine, 751412: fluvoxamine, 722031: paroxetine,
      739138: sertraline}
  snris:
    name: SNRIs
    aliases: [serotonin-norepinephrine reuptake inhibitors]
    include: {717607: desvenlafaxine, 715259: duloxetine, 43560354: levomilnacipran, 19080226: milnacipran,
      743670: venlafaxine}
  tricyclic_antidepressants:
    aliases: [tricyclics, TCA]
    include: {710062: amitriptyline, 713109: amoxapine, 19039883: butriptyline, 798834: clomipramine,
      716968: desipramine, 19023846: dibenzepin, 19037989: dothiepin, 738156: doxepin, 778268: imipramine,
      19122204: iprindole, 19091830: lofepramine, 19110751: melitracen, 721724: nortriptyline, 19129635: opipramol,
      754270: protriptyline, 19098514: quinupramine, 705755: trimipramine}
  monoamine_oxidase_inhibitors:
    aliases: [MAOIs, MAO inhibitors]
    include: {781705: isocarboxazid, 19010652: moclobemide, 19127550: nialamide, 733896: phenelzine, 715710: rasagiline,
      766209: selegiline, 703470: tranylcypromine}
  antidepressants:
    aliases: [anti-depressants, antidepressant medications, antidepressant drugs]
    parts: [ssris, snris, tricyclic_antidepressants]
    include: {36878783: agomelatine, 750982: bupropion, 781705: isocarboxazid, 794147: maprotiline, 19007737: mianserin,
      725131: mirtazapine, 19010652: moclobemide, 714684: nefazodone, 19127550: nialamide, 733896: phenelzine,
      19084693: reboxetine, 19041910: tianeptine, 703470: tranylcypromine, 703547: trazodone, 40234834: vilazodone,
      44507700: vortioxetine}
  typical_antipsychotics:
    aliases: [first-generation antipsychotics, FGAs]
    include: {794852: chlorpromazine, 19095002: chlorprothixene, 19055982: flupenthixol, 756018: fluphenazine,
      766529: haloperidol, 792263: loxapine, 703083: mesoridazine, 19005147: methotrimeprazine, 709699: molindone,
      733008: perphenazine, 745790: pimozide, 19052903: promazine, 19136626: sulpiride, 700299: thioridazine,
      700465: thiothixene, 19008012: tiapride, 704984: trifluoperazine, 19005104: triflupromazine}
  atypical_antipsychotics:
    aliases: [second-generation antipsychotics]
    include: {19057607: amisulpride, 757688: aripiprazole, 40164052: asenapine, 46275300: brexpiprazole,
      35603277: cariprazine, 800878: clozapine, 19017241: iloperidone, 785788: olanzapine, 703244: paliperidone,
      766814: quetiapine, 735979: risperidone, 712615: ziprasidone}
  antipsychotics:
    aliases: [anti-psychotics, neuroleptics, antipsychotic medications, antipsychotic drugs]
    parts: [typical_antipsychotics, atypical_antipsychotics]
  benzodiazepines:
    aliases: [benzos, benzo, BZD]
    include: {781039: alprazolam, 19030353: bromazepam, 990678: chlordiazepoxide, 19050832: clobazam,
      798874: clonazepam, 790253: clorazepate, 723013: diazepam, 748010: estazolam, 756349: flurazepam,
      801396: halazepam, 791967: lorazepam, 19007977: lormetazepam, 708298: midazolam, 19020021: nitrazepam,
      724816: oxazepam, 19050461: prazepam, 731188: quazepam, 836715: temazepam, 704599: triazolam}
  z_drugs:
    name: Z-drugs
    include: {757352: eszopiclone, 720727: zaleplon, 744740: zolpidem, 19044883: zopiclone}
  barbiturates:
    include: {712757: amobarbital, 959174: butabarbital, 1139699: butalbital, 702685: mephobarbital,
      19004254: metharbital, 730729: pentobarbital, 734275: phenobarbital, 766067: secobarbital, 700253: thiopental}
  gabapentinoids:
    include: {797399: gabapentin, 734354: pregabalin}
  antiepileptics:
    aliases: [anticonvulsants, antiepileptic drugs, antiseizure medications, anti-epileptics, anti-epileptic drugs,
      anti-seizure medications, antiseizure drugs, seizure medications, seizure meds, antiseizure meds]
    phenotypes: [254]
    parts: [gabapentinoids]
    include: {35604901: brivaracetam, 740275: carbamazepine, 37497998: cenobamate, 19050832: clobazam,
      798874: clonazepam, 44507780: eslicarbazepine, 750119: ethosuximide, 750146: ethotoin, 40239995: ezogabine,
      795661: felbamate, 713192: fosphenytoin, 19087394: lacosamide, 705103: lamotrigine, 711584: levetiracetam,
      702661: mephenytoin, 759401: methsuximide, 718122: oxcarbazepine, 42904177: perampanel, 734275: phenobarbital,
      740910: phenytoin, 751347: primidone, 19006586: rufinamide, 35200286: stiripentol, 19000921: sulthiame,
      715458: tiagabine, 742267: topiramate, 745466: valproate, 19020002: vigabatrin, 744798: zonisamide}
  adhd_stimulants:
    name: ADHD stimulants
    include: {714785: amphetamine, 731533: dexmethylphenidate, 719311: dextroamphetamine, 709567: lisdexamfetamine,
      704053: methamphetamine, 705944: methylphenidate, 727835: pemoline, 1537411: serdexmethylphenidate}
  cholinesterase_inhibitors:
    aliases: [acetylcholinesterase inhibitors, AChEi, ChEI]
    phenotypes: [862]
    include: {715997: donepezil, 757627: galantamine, 733523: rivastigmine, 836654: tacrine}
  dopamine_agonists:
    include: {837027: apomorphine, 730548: bromocriptine, 1558471: cabergoline, 19091472: lisuride, 732309: pergolide,
      720810: pramipexole, 713823: ropinirole, 786426: rotigotine}

  # Infections
  penicillins:
    include: {19088223: amdinocillin pivoxil, 1713332: amoxicillin, 1717327: ampicillin, 1740546: carbenicillin,
      1800835: cloxacillin, 1724666: dicloxacillin, 1713930: nafcillin, 1724703: oxacillin, 1728416: penicillin g,
      1729720: penicillin v, 1746114: piperacillin, 19100438: temocillin, 1702364: ticarcillin}
  cephalosporins:
    phenotypes: [1044]
    include: {40798709: cefacetrile, 1768849: cefaclor, 1769535: cefadroxil, 19070174: cefamandole,
      19070680: cefatrizine, 40798700: cefazedone, 1771162: cefazolin, 43009082: cefbuperazone sodium,
      43009044: cefcapene pivoxil hydrochloride hydrate, 1796458: cefdinir, 1747005: cefditoren, 1748975: cefepime,
      19028241: cefetamet, 37498010: cefiderocol, 1796435: cefixime, 40798704: cefmenoxime, 19072255: cefmetazole,
      43008993: cefminox sodium, 19028286: cefodizime, 19072857: cefonicid, 1773402: cefoperazone, 19028288: ceforanide,
      1774470: cefotaxime, 1774932: cefotetan, 19051271: cefotiam, 1775741: cefoxitin, 43009045: cefpiramide sodium,
      1749008: cefpodoxime, 1738366: cefprozil, 43009083: cefroxadine, 19051345: cefsulodin, 40230597: ceftaroline,
      1776684: ceftazidime, 35198137: cefteram pivoxil, 43008994: ceftezole sodium, 1749083: ceftibuten,
      1777254: ceftizoxime, 36878858: ceftobiprole, 45892599: ceftolozane, 1777806: ceftriaxone, 1778162: cefuroxime,
      1786621: cephalexin, 19052683: cephaloridine, 19086759: cephalothin, 19086790: cephapirin, 1786842: cephradine,
      43009087: flomoxef sodium, 1708100: loracarbef, 19126622: moxalactam}
  carbapenems:
    phenotypes: [1202]
    include: {1713905: doripenem, 1717963: ertapenem, 1778262: imipenem, 1709170: meropenem}
  macrolides:
    phenotypes: [1206]
    include: {1734104: azithromycin, 1750500: clarithromycin, 1746940: erythromycin, 40239985: fidaxomicin}
  tetracyclines:
    phenotypes: [1214]
    include: {1714527: demeclocycline, 1738521: doxycycline, 35200469: eravacycline, 19092353: lymecycline,
      1708880: minocycline, 35200953: omadacycline, 925952: oxytetracycline, 1836948: tetracycline,
      1742432: tigecycline}
  aminoglycosides:
    include: {1790868: amikacin, 45892419: gentamicin, 1784749: kanamycin, 915981: neomycin, 1727443: paromomycin,
      1560047: plazomicin, 1836191: streptomycin, 902722: tobramycin}
  fluoroquinolones:
    aliases: [quinolones, FQ]
    phenotypes: [1060]
    include: {19018154: alatrofloxacin, 40161662: besifloxacin, 1797513: ciprofloxacin, 1592954: delafloxacin,
      1743222: enoxacin, 19050750: fleroxacin, 35197938: garenoxacin mesilate hydrate, 1789276: gatifloxacin,
      1716721: gemifloxacin, 1747032: grepafloxacin, 35834909: lascufloxacin hydrochloride, 1742253: levofloxacin,
      1707800: lomefloxacin, 1716903: moxifloxacin, 1721543: norfloxacin, 923081: ofloxacin,
      35198003: pazufloxacin mesilate, 19027679: pefloxacin, 35197897: prulifloxacin, 35198165: sitafloxacin hydrate,
      1733765: sparfloxacin, 19041153: temafloxacin, 43009030: tosufloxacin tosylate hydrate, 1712549: trovafloxacin}
  glycopeptide_antibiotics:
    include: {45774861: dalbavancin, 45776147: oritavancin, 19078399: teicoplanin, 40166675: telavancin,
      1707687: vancomycin}
  antibiotics:
    aliases: [antibacterials, abx, antibiotic therapy, antibiotic treatment, antibiotherapy]
    parts: [penicillins, cephalosporins, carbapenems, macrolides, tetracyclines, aminoglycosides, fluoroquinolones,
      glycopeptide_antibiotics]
    include: {1715117: aztreonam, 990069: chloramphenicol, 997881: clindamycin, 901845: colistin, 1786617: daptomycin,
      956653: fosfomycin, 1790692: lincomycin, 1736887: linezolid, 1707164: metronidazole, 920293: nitrofurantoin,
      948582: polymyxin b, 1789515: quinupristin, 1777417: rifabutin, 1763204: rifampin, 19035953: rifapentine,
      1735947: rifaximin, 1701651: spectinomycin, 1836391: sulfadiazine, 1036425: sulfamethizole,
      1836430: sulfamethoxazole, 1836503: sulfisoxazole, 45775686: tedizolid, 1702559: tinidazole,
      1705674: trimethoprim}
  antiretrovirals:
    aliases: [antiretroviral therapy, antiretroviral drugs, ARVs]
    include: {1736971: abacavir, 1789428: amprenavir, 1727223: atazanavir, 964008: bictegravir, 739588: cabotegravir,
      1756831: darunavir, 1747157: delavirdine, 1724869: didanosine, 43560385: dolutegravir, 35200446: doravirine,
      1738135: efavirenz, 42874212: elvitegravir, 1703069: emtricitabine, 1717002: enfuvirtide, 1758536: etravirine,
      1736829: fosamprenavir, 42544019: ibalizumab, 1711523: indinavir, 1704183: lamivudine, 1738170: lopinavir,
      1787101: maraviroc, 1715472: nelfinavir, 1769389: nevirapine, 1712889: raltegravir, 40238930: rilpivirine,
      1746244: saquinavir, 1781406: stavudine, 35605546: tenofovir alafenamide, 1710281: tenofovir disoproxil,
      1736999: tipranavir, 1724827: zalcitabine, 1710612: zidovudine}
  azole_antifungals:
    aliases: [azoles]
    include: {1754994: fluconazole, 1703653: itraconazole, 985708: ketoconazole, 1714277: voriconazole}

  # Gut, lungs, allergy and bladder
  proton_pump_inhibitors:
    aliases: [PPI]
    include: {19039926: dexlansoprazole, 904453: esomeprazole, 929887: lansoprazole, 923645: omeprazole,
      948078: pantoprazole, 911735: rabeprazole}
  h2_blockers:
    name: H2 blockers
    aliases: [H2 receptor antagonists, H2 antagonists, H2RA, H2B]
    include: {997276: cimetidine, 953076: famotidine, 950696: nizatidine, 961047: ranitidine}
  antiemetics:
    aliases: [anti-emetics]
    include: {936748: aprepitant, 1000772: granisetron, 906780: metoclopramide, 1000560: ondansetron,
      752061: prochlorperazine, 1153013: promethazine}
  laxatives:
    include: {924939: bisacodyl, 941258: docusate, 987245: lactulose, 986417: polyethylene glycol 3350,
      957797: psyllium, 938268: "sennosides, usp"}
  short_acting_beta_agonists:
    name: short-acting beta agonists
    aliases: [SABA]
    include: {1154343: albuterol, 1138050: bitolterol, 1181809: isoetharine, 1192218: levalbuterol,
      1123995: metaproterenol, 1125449: pirbuterol, 1236744: terbutaline}
  long_acting_beta_agonists:
    name: long-acting beta agonists
    aliases: [LABA]
    include: {1111220: arformoterol, 19034275: bambuterol, 1196677: formoterol, 40240664: indacaterol,
      45775116: olodaterol, 1137529: salmeterol, 43532281: vilanterol with fluticasone,
      792484: vilanterol with fluticasone and umeclidinium, 44785908: vilanterol with umeclidinium}
    forms: [36421515, 37592046, 37592341, 40755794, 41267166, 41267401, 43263899, 43291091]
  long_acting_muscarinic_antagonists:
    name: long-acting muscarinic antagonists
    aliases: [LAMA]
    include: {42873639: aclidinium, 45775571: glycopyrronium, 1106776: tiotropium, 44785907: umeclidinium}
  long_acting_bronchodilators:
    name: long-acting bronchodilators
    parts: [long_acting_beta_agonists, long_acting_muscarinic_antagonists]
  inhaled_corticosteroids:
    aliases: [ICS, inhaled steroids, steroid inhalers]
    include: {40144037: fluticasone inhaler, 40144035: fluticasone powder inhaler, 1356140: budesonide for a nebulizer,
      1356143: budesonide powder, 40142784: beclomethasone inhaler, 44817882: mometasone inhaler,
      40143326: mometasone powder inhaler, 40152662: ciclesonide inhaler, 40156382: flunisolide inhaler,
      40143708: triamcinolone inhaler, 40144020: fluticasone with salmeterol, 40142910: budesonide with formoterol,
      43532281: fluticasone with vilanterol}
    forms: [783228, 792484, 21089505, 21090035, 21158944, 35130061, 35133500, 35135829, 35147990, 35149212, 36421291,
      36787269, 36787954, 36812530, 36882733, 36883710, 36894458, 36894464, 37592046, 40144024, 40144038, 40169217,
      40169230, 40169231, 40169243, 40169245, 40169267, 40223712, 40745353, 40754973, 40755794, 41048760, 41267401,
      42479684, 42482744, 42483138, 42902635, 42902746, 42903180, 42903220, 43291091, 44120754]
  leukotriene_modifiers:
    include: {1154161: montelukast, 1111706: zafirlukast, 1147878: zileuton}
  antihistamines:
    include: {1140123: acrivastine, 951237: antazoline, 1150770: astemizole, 934075: azelastine,
      1130863: brompheniramine, 1141018: carbinoxamine, 1149196: cetirizine, 1192710: chlorpheniramine,
      1197677: clemastine, 909358: cyclizine, 1110727: cyproheptadine, 1103006: desloratadine,
      1188052: dexbrompheniramine, 1188114: dexchlorpheniramine, 928744: dimenhydrinate, 1129625: diphenhydramine,
      738818: doxylamine, 19092433: ebastine, 903893: emedastine, 943634: epinastine, 1153428: fexofenadine,
      777221: hydroxyzine, 986117: ketotifen, 907553: levocabastine, 1136422: levocetirizine, 1107830: loratadine,
      994341: meclizine, 19086100: mizolastine, 915855: olopatadine, 933952: pheniramine, 1153013: promethazine,
      1159811: pyrilamine, 1150836: terfenadine, 19005570: trimeprazine, 1105889: triprolidine}
  bladder_antimuscarinics:
    include: {916230: darifenacin, 19027958: fesoterodine, 954853: flavoxate, 918906: oxybutynin, 19077093: propiverine,
      916005: solifenacin, 913782: tolterodine, 991825: trospium}
  5_alpha_reductase_inhibitors:
    name: 5-alpha-reductase inhibitors
    aliases: [5-ARI, 5ARI]
    include: {989482: dutasteride, 996416: finasteride}

  # Hormones, blood and cancer
  antithyroid_drugs:
    include: {19040606: carbimazole, 1504620: methimazole, 1554072: propylthiouracil}
  estrogens:
    include: {925102: dienestrol, 1525866: diethylstilbestrol, 1548195: estradiol, 19049038: estriol,
      1549080: "estrogens, conjugated (usp)", 1551673: "estrogens, esterified (usp)", 1549254: estrone,
      1525278: estropipate, 1549786: ethinyl estradiol, 1503184: mestranol,
      1596779: "synthetic conjugated estrogens, a", 1586808: "synthetic conjugated estrogens, b"}
  hormone_replacement_therapy:
    aliases: [HRT, menopausal hormone therapy, estrogen replacement therapy, hormonal replacement therapy, MHT]
    include: {1548195: estradiol, 1549080: "estrogens, conjugated (usp)", 1551673: "estrogens, esterified (usp)",
      1525278: estropipate, 1596779: "synthetic conjugated estrogens, a", 1586808: "synthetic conjugated estrogens, b"}
  oral_contraceptives:
    aliases: [OCP, birth control pills, contraceptive pills, oral contraception, oral contraceptive pills]
    include: {40039762: ethinyl estradiol with levonorgestrel, 40039778: ethinyl estradiol with norethindrone,
      40039807: ethinyl estradiol with norgestimate, 40057995: ethinyl estradiol with drospirenone,
      40062921: mestranol with norethindrone, 19019339: norethindrone 0.35 mg}
  aromatase_inhibitors:
    include: {1503057: aminoglutethimide, 1348265: anastrozole, 1398399: exemestane, 1315946: letrozole}
  gnrh_agonists:
    name: GnRH agonists
    aliases: [LHRH agonists]
    include: {1366310: goserelin, 1351541: leuprolide, 1507558: nafarelin, 1343039: triptorelin}
  androgen_receptor_antagonists:
    include: {963987: apalutamide, 1344381: bicalutamide, 19010792: cyproterone, 1361291: darolutamide,
      42900250: enzalutamide, 1356461: flutamide, 1315286: nilutamide}
  erythropoiesis_stimulating_agents:
    name: erythropoiesis-stimulating agents
    aliases: [ESAs, erythropoietin, EPO]
    include: {1304643: darbepoetin alfa, 1301125: epoetin alfa, 19001311: epoetin beta, 43009086: erythropoietin,
      19015768: methoxy polyethylene glycol-epoetin beta}
  phosphate_binders:
    include: {951469: calcium acetate, 990028: lanthanum carbonate, 952004: sevelamer}
  oral_iron:
    aliases: [iron tablets, iron supplements, PO iron, iron pills]
    include: {1595799: ferrous fumarate, 1396012: ferrous gluconate, 1396131: ferrous sulfate}
  immune_checkpoint_inhibitors:
    aliases: [checkpoint inhibitors, ICI]
    include: {36849791: adebrelimab, 42629079: atezolizumab, 1593273: avelumab, 36853469: camrelizumab,
      35200783: cemiplimab, 1536789: dostarlimab, 1594034: durvalumab, 36857081: envafolimab, 40238188: ipilimumab,
      45892628: nivolumab, 45775965: pembrolizumab, 36858261: penpulimab, 36861273: serplulimab, 36854475: sintilimab,
      36854773: sugemalimab, 36848998: tislelizumab, 747052: toripalimab, 36863769: zimberelimab}
  platinum_compounds:
    aliases: [platinum chemotherapy]
    include: {1344905: carboplatin, 1397599: cisplatin, 2100512: heptaplatin, 35198201: nedaplatin,
      1318011: oxaliplatin}
  taxanes:
    include: {40222431: cabazitaxel, 1315942: docetaxel, 1378382: paclitaxel}
  anthracyclines:
    include: {1311799: daunorubicin, 1338512: doxorubicin, 1344354: epirubicin, 19078097: idarubicin}
  cdk4_6_inhibitors:
    name: CDK4/6 inhibitors
    include: {792649: abemaciclib, 45892075: palbociclib, 1592911: ribociclib}
  btk_inhibitors:
    name: BTK inhibitors
    aliases: [BTKi]
    include: {792764: acalabrutinib, 44507848: ibrutinib, 1301683: pirtobrutinib, 37497691: zanubrutinib}
