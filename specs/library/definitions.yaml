# Common definitions. Model-written, and not clinically validated: read the codes before you rely on one.
# Sections are tables. A name is its key, unless given.
# `include` and `exclude` give OMOP concept ids, each with a label; every one brings its descendants.
# Commonly coded children are listed too, for sites whose hierarchy is partial. Only unambiguous names are aliases.

condition:
  diabetes:
    aliases: [diabetes mellitus, diabetic]
    include: {201820: diabetes, 201826: type 2 diabetes, 201254: type 1 diabetes,
      4193704: uncomplicated type 2 diabetes, 195771: secondary diabetes, 40482801: uncontrolled type 2 diabetes,
      40484648: uncontrolled type 1 diabetes}
  type_2_diabetes:
    aliases: [type 2 diabetes mellitus, type II diabetes, type II diabetes mellitus, diabetes type 2,
      diabetes mellitus type 2, T2D, T2DM, type 2 diabetic, type two diabetes]
    include: {201826: type 2 diabetes}
  type_1_diabetes:
    aliases: [type 1 diabetes mellitus, type I diabetes, diabetes type 1, diabetes mellitus type 1, T1D, T1DM,
      type 1 diabetic, type one diabetes]
    include: {201254: type 1 diabetes, 40484648: uncontrolled type 1 diabetes}
  hypertension:
    aliases: [high blood pressure, HTN, hypertensive]
    include: {316866: hypertension, 320128: essential hypertension, 317898: malignant essential hypertension}
  hyperlipidemia:
    aliases: [high cholesterol]
    include: {432867: hyperlipidemia, 437827: pure hypercholesterolemia}
  obesity:
    aliases: [obese]
    include: {433736: obesity, 434005: morbid obesity}
  asthma:
    aliases: [asthmatic]
    include: {317009: asthma, 4051466: childhood asthma, 312950: allergic asthma, 257581: asthma attack}
  copd:
    name: COPD
    aliases: [chronic obstructive pulmonary disease, chronic obstructive lung disease]
    include: {255573: COPD, 257004: COPD flare, 4115044: infective COPD flare, 261325: emphysema,
      258780: bronchitis with emphysema}
  heart_failure:
    aliases: [cardiac failure, HF]
    include: {316139: heart failure, 319835: congestive heart failure, 439846: left heart failure,
      40479192: chronic systolic heart failure, 40481043: acute on chronic diastolic heart failure}
  congestive_heart_failure:
    aliases: [CHF]
    include: {319835: congestive heart failure}
  atrial_fibrillation:
    aliases: [AFib, AF]
    include: {313217: atrial fibrillation, 4154290: paroxysmal atrial fibrillation}
  coronary_artery_disease:
    aliases: [CAD, coronary heart disease]
    include: {317576: coronary artery disease, 42872402: coronary artery disease of a native artery,
      40481919: coronary atherosclerosis}
  myocardial_infarction:
    aliases: [heart attack, MI]
    include: {4329847: myocardial infarction, 312327: acute myocardial infarction,
      434376: acute anterior myocardial infarction}
    exclude: {314666: old myocardial infarction}
  acute_myocardial_infarction:
    aliases: [acute MI, AMI]
    include: {312327: acute myocardial infarction, 434376: anterior acute myocardial infarction}
  stroke:
    aliases: [cerebrovascular accident, CVA]
    include: {381316: stroke, 4310996: ischemic stroke, 443454: cerebral infarction,
      4110192: thrombotic cerebral infarction, 4153352: embolic stroke, 376713: bleeding in the brain,
      432923: subarachnoid bleeding}
  ischemic_stroke:
    include: {4310996: ischemic stroke, 443454: cerebral infarction, 4110192: thrombotic cerebral infarction,
      4153352: embolic stroke}
  transient_ischemic_attack:
    aliases: [TIA]
    include: {373503: transient ischemic attack}
  deep_vein_thrombosis:
    aliases: [DVT, deep venous thrombosis]
    include: {4133004: deep vein thrombosis, 443537: deep vein thrombosis of the leg,
      4028057: deep vein thrombosis of the arm, 44782746: acute deep vein thrombosis}
  pulmonary_embolism:
    include: {440417: pulmonary embolism, 45768439: acute pulmonary embolism}
  venous_thromboembolism:
    aliases: [VTE]
    include: {4133004: deep vein thrombosis, 443537: deep vein thrombosis of the leg,
      44782746: acute deep vein thrombosis, 440417: pulmonary embolism, 45768439: acute pulmonary embolism}
  chronic_kidney_disease:
    aliases: [CKD, chronic renal disease]
    include: {46271022: chronic kidney disease, 443614: stage 1 chronic kidney disease,
      443601: stage 2 chronic kidney disease, 443597: stage 3 chronic kidney disease,
      443612: stage 4 chronic kidney disease, 443611: stage 5 chronic kidney disease, 193782: end-stage kidney disease}
  stage_3_chronic_kidney_disease:
    aliases: [stage 3 CKD, CKD stage 3, chronic kidney disease stage 3]
    include: {443597: stage 3 chronic kidney disease}
  end_stage_kidney_disease:
    name: end-stage kidney disease
    aliases: [end-stage renal disease, ESRD, ESKD]
    include: {193782: end-stage kidney disease}
  acute_kidney_injury:
    aliases: [AKI, acute renal failure, acute kidney failure]
    include: {197320: acute kidney injury}
  gi_bleed:
    name: gastrointestinal bleeding
    aliases: [GI bleeding, GI bleed, gastrointestinal bleed, gastrointestinal hemorrhage, GI hemorrhage]
    include: {192671: gastrointestinal bleeding, 4291649: upper gastrointestinal bleeding}
  peptic_ulcer:
    aliases: [peptic ulcer disease]
    include: {4027663: peptic ulcer, 4265600: stomach ulcer}
  gastroesophageal_reflux:
    aliases: [GERD, GORD, acid reflux, gastroesophageal reflux disease, gastro-oesophageal reflux disease]
    include: {318800: gastroesophageal reflux, 30437: reflux with esophagitis}
  crohns_disease:
    name: Crohn's disease
    aliases: [Crohn's]
    include: {201606: Crohn's disease, 195585: Crohn's disease of the small bowel}
  ulcerative_colitis:
    include: {81893: ulcerative colitis}
  inflammatory_bowel_disease:
    aliases: [IBD]
    include: {201606: Crohn's disease, 195585: Crohn's disease of the small bowel, 81893: ulcerative colitis}
  acute_pancreatitis:
    include: {199074: acute pancreatitis}
  cirrhosis:
    aliases: [liver cirrhosis]
    include: {4064161: cirrhosis, 196463: alcoholic cirrhosis, 194692: non-alcoholic cirrhosis,
      192675: biliary cirrhosis}
  dementia:
    include: {4182210: dementia, 378419: Alzheimer's disease, 443605: vascular dementia, 375791: senile dementia,
      374888: dementia in another disease, 439276: arteriosclerotic dementia,
      4043241: early familial Alzheimer's disease}
  alzheimers_disease:
    name: Alzheimer's disease
    aliases: [Alzheimer's]
    include: {378419: Alzheimer's disease, 4043241: early familial Alzheimer's disease}
  parkinsons_disease:
    name: Parkinson's disease
    aliases: [Parkinson's]
    include: {381270: Parkinson's disease}
  multiple_sclerosis:
    include: {374919: multiple sclerosis}
  epilepsy:
    include: {380378: epilepsy, 374924: generalized convulsive epilepsy, 376680: generalized non-convulsive epilepsy,
      374915: focal epilepsy}
  migraine:
    include: {318736: migraine, 381549: migraine with aura, 378735: migraine without aura}
  depression:
    aliases: [depressive disorder]
    include: {440383: depression, 4152280: major depression, 4282096: one episode of major depression,
      432285: recurrent major depression, 432883: moderate recurrent major depression}
  major_depression:
    aliases: [major depressive disorder, MDD]
    include: {4152280: major depression, 4282096: one episode of major depression, 432285: recurrent major depression,
      432883: moderate recurrent major depression}
  anxiety:
    include: {441542: anxiety, 442077: anxiety disorder, 434613: generalized anxiety disorder}
  anxiety_disorder:
    include: {442077: anxiety disorder, 434613: generalized anxiety disorder}
  schizophrenia:
    include: {435783: schizophrenia, 436944: chronic paranoid schizophrenia}
  bipolar_disorder:
    include: {436665: bipolar disorder}
  adhd:
    name: ADHD
    aliases: [attention deficit hyperactivity disorder]
    include: {438409: ADHD}
  insomnia:
    aliases: [sleeplessness]
    include: {436962: insomnia}
  sleep_apnea:
    include: {313459: sleep apnea, 442588: obstructive sleep apnea}
  osteoarthritis:
    include: {80180: osteoarthritis, 4079750: knee osteoarthritis, 4079749: hip osteoarthritis,
      72993: localized primary osteoarthritis, 80802: localized secondary osteoarthritis, 75036: hand osteoarthritis}
  knee_osteoarthritis:
    include: {4079750: knee osteoarthritis}
  rheumatoid_arthritis:
    aliases: [RA]
    include: {80809: rheumatoid arthritis}
  systemic_lupus_erythematosus:
    aliases: [SLE]
    include: {257628: systemic lupus erythematosus}
  gout:
    include: {440674: gout, 4096347: gouty joint disease, 74892: gout of a joint, 4285308: chronic gouty arthritis}
  osteoporosis:
    include: {80502: osteoporosis, 80824: senile osteoporosis, 81390: idiopathic osteoporosis,
      77365: disuse osteoporosis}
  hip_fracture:
    aliases: [broken hip]
    include: {4230399: closed hip fracture, 434500: closed fracture of the femoral neck}
  back_pain:
    aliases: [backache]
    include: {134736: back pain, 194133: low back pain}
  psoriasis:
    include: {140168: psoriasis}
  atopic_dermatitis:
    aliases: [atopic eczema]
    include: {133834: atopic dermatitis}
  hypothyroidism:
    aliases: [underactive thyroid]
    include: {140673: hypothyroidism, 138384: acquired hypothyroidism, 137820: hypothyroidism after surgery}
  pneumonia:
    include: {255848: pneumonia, 257315: bacterial pneumonia, 261326: viral pneumonia, 261324: streptococcal pneumonia}
  sepsis:
    include: {132797: sepsis, 196236: septic shock, 40493038: Gram-negative sepsis, 40487059: staphylococcal sepsis}
  urinary_tract_infection:
    aliases: [UTI]
    include: {81902: urinary tract infection, 4116491: E. coli urinary tract infection,
      4056621: recurrent urinary tract infection}
  acute_bronchitis:
    include: {260139: acute bronchitis}
  sinusitis:
    aliases: [sinus infection]
    include: {4283893: sinusitis, 260123: acute sinusitis, 257012: chronic sinusitis, 40481087: viral sinusitis,
      4294548: acute bacterial sinusitis}
  influenza:
    aliases: [flu]
    include: {4266367: influenza}
  covid_19:
    name: COVID-19
    aliases: [COVID, COVID19]
    include: {37311061: COVID-19}
  hiv_infection:
    name: HIV infection
    aliases: [HIV]
    include: {439727: HIV infection}
  anemia:
    aliases: [anemic]
    include: {439777: anemia, 436659: iron deficiency anemia, 443961: anemia of kidney failure,
      432295: pernicious anemia, 434894: anemia after acute bleeding}
  cancer:
    aliases: [malignancy]
    include: {443392: cancer, 4112853: breast cancer, 443388: lung cancer, 4115276: non-small cell lung cancer,
      4163261: prostate cancer, 200962: primary prostate cancer, 4180790: colon cancer, 197500: primary colon cancer}
  breast_cancer:
    include: {4112853: breast cancer, 133711: overlapping breast cancer, 135489: male breast cancer}
  lung_cancer:
    include: {443388: lung cancer, 4115276: non-small cell lung cancer, 258375: overlapping lung cancer,
      4094876: lower-lobe lung cancer}
    exclude: {254591: metastasis to the lung}
  non_small_cell_lung_cancer:
    name: non-small cell lung cancer
    aliases: [NSCLC]
    include: {4115276: non-small cell lung cancer}
  prostate_cancer:
    include: {4163261: prostate cancer, 200962: primary prostate cancer}
  colon_cancer:
    include: {4180790: colon cancer, 197500: primary colon cancer, 79740: overlapping colon cancer,
      443381: sigmoid colon cancer, 435754: ascending colon cancer}
  angioedema:
    include: {432791: angioedema}
  anaphylaxis:
    include: {441202: anaphylaxis}
  hypoglycemia:
    aliases: [low blood sugar]
    include: {24609: hypoglycemia}
  hyperkalemia:
    include: {434610: hyperkalemia}
  ingrown_nail:
    aliases: [ingrowing nail]
    include: {139099: ingrown nail}
  ankle_sprain:
    aliases: [sprained ankle]
    include: {81151: ankle sprain}
  dental_caries:
    aliases: [tooth decay]
    include: {133228: dental caries}
  allergic_rhinitis:
    include: {257007: allergic rhinitis}

observation:
  daily_smoking:
    aliases: [daily smoker]
    include: {42709996: daily smoking}

procedure:
  colonoscopy:
    include: {4249893: colonoscopy}
  mammography:
    aliases: [mammogram]
    include: {4324693: mammography}
  electrocardiogram:
    aliases: [ECG, EKG]
    include: {4163951: electrocardiogram}
  echocardiography:
    aliases: [echocardiogram]
    include: {4230911: echocardiography, 4335825: transthoracic echocardiography}
    exclude: {4334808: fetal echocardiography}
  percutaneous_coronary_intervention:
    aliases: [PCI]
    include: {4216130: percutaneous coronary intervention, 4006788: coronary angioplasty}
  coronary_artery_bypass:
    aliases: [CABG, coronary artery bypass graft, coronary artery bypass grafting]
    include: {4336464: coronary artery bypass, 4305852: off-pump coronary artery bypass}
  knee_replacement:
    aliases: [total knee replacement]
    include: {43531648: total knee replacement}
  hip_replacement:
    aliases: [total hip replacement]
    include: {4203771: total hip replacement}
  dialysis:
    include: {4032243: dialysis, 4120120: hemodialysis, 4146536: kidney dialysis}
  hemodialysis:
    include: {4120120: hemodialysis, 4051326: intermittent hemodialysis}
  chemotherapy:
    aliases: [chemo]
    include: {4273629: chemotherapy}
  appendectomy:
    aliases: [appendicectomy]
    include: {4198190: appendectomy}

visit:
  inpatient_visit:
    aliases: [hospitalization, hospital admission, hospital stay, inpatient stay, inpatient admission]
    include: {9201: inpatient visit, 262: admission through the emergency room}
  emergency_visit:
    aliases: [emergency room visit, emergency department visit, ER visit, ED visit]
    include: {9203: emergency visit, 262: admission through the emergency room}
  outpatient_visit:
    include: {9202: outpatient visit}

drug:
  metformin:
    aliases: [Glucophage]
    include: {1503297: metformin}
  glipizide:
    aliases: [Glucotrol]
    include: {1560171: glipizide}
  sitagliptin:
    aliases: [Januvia]
    include: {1580747: sitagliptin}
  liraglutide:
    aliases: [Victoza]
    include: {40170911: liraglutide}
  semaglutide:
    aliases: [Ozempic]
    include: {793143: semaglutide}
  empagliflozin:
    aliases: [Jardiance]
    include: {45774751: empagliflozin}
  dapagliflozin:
    aliases: [Farxiga]
    include: {44785829: dapagliflozin}
  insulin_glargine:
    aliases: [Lantus]
    include: {1502905: insulin glargine}
  atorvastatin:
    aliases: [Lipitor]
    include: {1545958: atorvastatin}
  simvastatin:
    aliases: [Zocor]
    include: {1539403: simvastatin}
  rosuvastatin:
    aliases: [Crestor]
    include: {1510813: rosuvastatin}
  lisinopril:
    aliases: [Zestril]
    include: {1308216: lisinopril}
  losartan:
    aliases: [Cozaar]
    include: {1367500: losartan}
  hydrochlorothiazide:
    aliases: [HCTZ]
    include: {974166: hydrochlorothiazide}
  amlodipine:
    aliases: [Norvasc]
    include: {1332418: amlodipine}
  metoprolol:
    aliases: [Lopressor]
    include: {1307046: metoprolol}
  furosemide:
    aliases: [Lasix, frusemide]
    include: {956874: furosemide}
  spironolactone:
    aliases: [Aldactone]
    include: {970250: spironolactone}
  warfarin:
    aliases: [Coumadin]
    include: {1310149: warfarin}
  apixaban:
    aliases: [Eliquis]
    include: {43013024: apixaban}
  rivaroxaban:
    aliases: [Xarelto]
    include: {40241331: rivaroxaban}
  heparin:
    include: {1367571: heparin}
  clopidogrel:
    aliases: [Plavix]
    include: {1322184: clopidogrel}
  aspirin:
    aliases: [acetylsalicylic acid]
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
    aliases: [Aleve]
    include: {1115008: naproxen}
  acetaminophen:
    aliases: [paracetamol, Tylenol]
    include: {1125315: acetaminophen}
  omeprazole:
    aliases: [Prilosec]
    include: {923645: omeprazole}
  pantoprazole:
    aliases: [Protonix]
    include: {948078: pantoprazole}
  albuterol:
    aliases: [salbutamol, Ventolin]
    include: {1154343: albuterol}
  fluticasone:
    include: {1149380: fluticasone}
  tiotropium:
    aliases: [Spiriva]
    include: {1106776: tiotropium}
  prednisone:
    include: {1551099: prednisone}
  sertraline:
    aliases: [Zoloft]
    include: {739138: sertraline}
  fluoxetine:
    aliases: [Prozac]
    include: {755695: fluoxetine}
  venlafaxine:
    aliases: [Effexor]
    include: {743670: venlafaxine}
  gabapentin:
    aliases: [Neurontin]
    include: {797399: gabapentin}
  donepezil:
    aliases: [Aricept]
    include: {715997: donepezil}
  levetiracetam:
    aliases: [Keppra]
    include: {711584: levetiracetam}
  methotrexate:
    include: {1305058: methotrexate}
  adalimumab:
    aliases: [Humira]
    include: {1119119: adalimumab}
  levothyroxine:
    aliases: [Synthroid]
    include: {1501700: levothyroxine}
  allopurinol:
    aliases: [Zyloprim]
    include: {1167322: allopurinol}
  alendronate:
    aliases: [Fosamax]
    include: {1557272: alendronate}
  tamoxifen:
    include: {1436678: tamoxifen}
  amoxicillin:
    include: {1713332: amoxicillin}
  azithromycin:
    aliases: [Zithromax]
    include: {1734104: azithromycin}
  insulin:
    include: {35605670: insulin argine, 1531601: "insulin aspart protamine, human", 1567198: "insulin aspart, human",
      35602717: insulin degludec, 1516976: insulin detemir, 1502905: insulin glargine,
      1544838: "insulin glulisine, human", 1588986: "insulin human, rdna origin", 46221581: insulin isophane,
      1550023: insulin lispro, 1513876: "insulin lispro protamine, human", 1590165: "insulin, regular, beef-pork",
      1596977: "insulin, regular, human", 1586346: "insulin, regular, pork", 1513843: "lente insulin, beef-pork",
      1513849: "lente insulin, human", 1562586: "lente insulin, pork", 1586369: "ultralente insulin, human"}
  influenza_vaccine:
    aliases: [flu shot, flu vaccine, flu jab, flu vaccination, influenza vaccination]
    include: {40213154: seasonal influenza vaccine, 46275993: influenza a virus (h1n1) antigen,
      46275996: influenza a virus (h3n2) antigen, 46275999: influenza b virus antigen}
  shingles_vaccine:
    aliases: [zoster vaccine]
    include: {706103: recombinant shingles vaccine, 40213260: live shingles vaccine}
  statins:
    include: {1545958: atorvastatin, 1539403: simvastatin, 1510813: rosuvastatin, 1551860: pravastatin,
      1592085: lovastatin, 1549686: fluvastatin}
  ace_inhibitors:
    name: ACE inhibitors
    aliases: [ACEi, angiotensin-converting enzyme inhibitors]
    include: {1335471: benazepril, 1340128: captopril, 1341927: enalapril, 1363749: fosinopril, 1308216: lisinopril,
      1310756: moexipril, 1373225: perindopril, 1331235: quinapril, 1334456: ramipril, 1342439: trandolapril}
  angiotensin_receptor_blockers:
    aliases: [ARB, ARBs]
    include: {40235485: azilsartan, 1351557: candesartan, 1346686: eprosartan, 1347384: irbesartan, 1367500: losartan,
      40226742: olmesartan, 1317640: telmisartan, 1308842: valsartan}
  beta_blockers:
    include: {1319998: acebutolol, 1314002: atenolol, 1322081: betaxolol, 1338005: bisoprolol, 1346823: carvedilol,
      19063575: esmolol, 1386957: labetalol, 1307046: metoprolol, 1313200: nadolol, 1314577: nebivolol,
      1327978: penbutolol, 1345858: pindolol, 1353766: propranolol, 1370109: sotalol}
  calcium_channel_blockers:
    aliases: [CCB]
    include: {1332418: amlodipine, 19089969: clevidipine, 1328165: diltiazem, 1353776: felodipine, 1326012: isradipine,
      1318137: nicardipine, 1318853: nifedipine, 1319133: nimodipine, 1319880: nisoldipine, 1307863: verapamil}
  thiazides:
    aliases: [thiazide diuretics]
    include: {974166: hydrochlorothiazide, 992590: chlorothiazide, 1395058: chlorthalidone, 978555: indapamide,
      907013: metolazone, 1316354: bendroflumethiazide, 905273: methyclothiazide}
  loop_diuretics:
    include: {956874: furosemide, 932745: bumetanide, 942350: torsemide}
  direct_oral_anticoagulants:
    aliases: [DOAC, NOAC]
    include: {43013024: apixaban, 40241331: rivaroxaban, 40228152: dabigatran etexilate, 45892847: edoxaban}
  oral_anticoagulants:
    include: {1310149: warfarin, 43013024: apixaban, 40241331: rivaroxaban, 40228152: dabigatran etexilate,
      45892847: edoxaban}
  anticoagulants:
    include: {1310149: warfarin, 43013024: apixaban, 40241331: rivaroxaban, 40228152: dabigatran etexilate,
      45892847: edoxaban, 1367571: heparin, 1301025: enoxaparin, 1301065: dalteparin, 1308473: tinzaparin,
      1315865: fondaparinux, 19084670: bivalirudin}
  antiplatelets:
    aliases: [antiplatelet agents]
    include: {1112807: aspirin, 1322184: clopidogrel, 40163718: prasugrel, 40241186: ticagrelor, 1302398: ticlopidine,
      1331270: dipyridamole, 1350310: cilostazol}
  nsaids:
    name: NSAIDs
    aliases: [nonsteroidal anti-inflammatory drugs, non-steroidal anti-inflammatory drugs]
    include: {1118084: celecoxib, 1124300: diclofenac, 1126128: diflunisal, 1195492: etodolac, 1153928: fenoprofen,
      1156378: flurbiprofen, 1177480: ibuprofen, 1178663: indomethacin, 1185922: ketoprofen, 1136980: ketorolac,
      1180182: meclofenamate, 1150345: meloxicam, 1113648: nabumetone, 1115008: naproxen, 1118045: oxaprozin,
      1146810: piroxicam, 1189754: rofecoxib, 1236607: sulindac, 1102917: tolmetin, 1103374: valdecoxib}
  opioids:
    include: {19059528: alfentanil, 1133201: buprenorphine, 1133732: butorphanol, 1201620: codeine, 1154029: fentanyl,
      1174888: hydrocodone, 1126658: hydromorphone, 1189766: levorphanol, 1102527: meperidine, 1103640: methadone,
      1110410: morphine, 1114122: nalbuphine, 1124957: oxycodone, 1125765: oxymorphone, 1130585: pentazocine,
      1153664: propoxyphene, 19016749: remifentanil, 19078219: sufentanil, 19026459: tapentadol, 1103314: tramadol}
  proton_pump_inhibitors:
    aliases: [PPI]
    include: {923645: omeprazole, 904453: esomeprazole, 929887: lansoprazole, 19039926: dexlansoprazole,
      948078: pantoprazole, 911735: rabeprazole}
  ssris:
    name: SSRIs
    aliases: [selective serotonin reuptake inhibitors]
    include: {797617: citalopram, 715939: escitalopram, 755695: fluoxetine, 751412: fluvoxamine, 722031: paroxetine,
      739138: sertraline}
  snris:
    name: SNRIs
    include: {743670: venlafaxine, 717607: desvenlafaxine, 715259: duloxetine, 19080226: milnacipran}
  antidepressants:
    include: {797617: citalopram, 715939: escitalopram, 755695: fluoxetine, 751412: fluvoxamine, 722031: paroxetine,
      739138: sertraline, 743670: venlafaxine, 717607: desvenlafaxine, 715259: duloxetine, 19080226: milnacipran,
      710062: amitriptyline, 713109: amoxapine, 750982: bupropion, 798834: clomipramine, 716968: desipramine,
      738156: doxepin, 778268: imipramine, 781705: isocarboxazid, 794147: maprotiline, 725131: mirtazapine,
      714684: nefazodone, 721724: nortriptyline, 733896: phenelzine, 754270: protriptyline, 703470: tranylcypromine,
      703547: trazodone, 705755: trimipramine, 40234834: vilazodone, 44507700: vortioxetine}
  benzodiazepines:
    include: {781039: alprazolam, 990678: chlordiazepoxide, 19050832: clobazam, 798874: clonazepam, 790253: clorazepate,
      723013: diazepam, 748010: estazolam, 756349: flurazepam, 791967: lorazepam, 708298: midazolam, 724816: oxazepam,
      731188: quazepam, 836715: temazepam, 704599: triazolam}
  sulfonylureas:
    include: {1560171: glipizide, 1559684: glyburide, 1597756: glimepiride, 19059796: gliclazide,
      1594973: chlorpropamide, 1502809: tolazamide, 1502855: tolbutamide, 1530014: acetohexamide}
  dpp_4_inhibitors:
    name: DPP-4 inhibitors
    aliases: [DPP4 inhibitors, gliptins]
    include: {1580747: sitagliptin, 40166035: saxagliptin, 40239216: linagliptin, 43013884: alogliptin,
      19122137: vildagliptin}
  sglt2_inhibitors:
    name: SGLT2 inhibitors
    aliases: [SGLT-2 inhibitors, SGLT2i]
    include: {45774751: empagliflozin, 44785829: dapagliflozin, 43526465: canagliflozin, 793293: ertugliflozin}
  glp_1_receptor_agonists:
    name: GLP-1 receptor agonists
    aliases: [GLP-1 agonists, GLP1 agonists, GLP-1 RA]
    include: {40170911: liraglutide, 793143: semaglutide, 45774435: dulaglutide, 1583722: exenatide,
      44506754: lixisenatide, 44816332: albiglutide}
  tnf_inhibitors:
    name: TNF inhibitors
    aliases: [anti-TNF]
    include: {1119119: adalimumab, 1151789: etanercept, 937368: infliximab, 19041065: golimumab,
      912263: certolizumab pegol}
  bisphosphonates:
    include: {1557272: alendronate, 1516800: risedronate, 1512480: ibandronate, 1524674: zoledronic acid,
      1511646: pamidronate, 1552929: etidronate}
  fluoroquinolones:
    include: {1797513: ciprofloxacin, 1742253: levofloxacin, 1716903: moxifloxacin, 923081: ofloxacin,
      1721543: norfloxacin, 1789276: gatifloxacin, 1716721: gemifloxacin}
