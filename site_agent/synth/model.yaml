# How the synthetic patients fall ill and are cared for. Names are those of concepts.tsv, and the fields are
# explained in model.py. The planted truths of truths.py are laid over this.

conditions:  # a cause comes before its effects
  Obesity: {rate: 5, from_age: 12}
  Hypertension: {rate: 24, doubling: 16, from_age: 25, after: {Obesity: 1.7}}
  Hyperlipidemia: {rate: 13, doubling: 22, from_age: 25, after: {Obesity: 1.5}}
  Type 2 diabetes: {rate: 6.5, doubling: 20, from_age: 25, after: {Obesity: 3}, mortality: 4}
  Type 1 diabetes: {rate: 0.08, doubling: -40, from_age: 2, mortality: 4}
  Asthma: {rate: 0, admissions: 0.01}
  Chronic obstructive pulmonary disease:
    {rate: 2, doubling: 14, from_age: 40, smokers: 6, admissions: 0.12, mortality: 20}
  Coronary artery disease:
    {rate: 6, doubling: 13, from_age: 35, women: 0.6, smokers: 1.8, after: {Hyperlipidemia: 1.8}}
  Atrial fibrillation: {rate: 3.5, doubling: 10, from_age: 35, women: 0.7, after: {Hypertension: 1.6}}
  Heart failure:
    {rate: 1.5, doubling: 10, from_age: 35, admissions: 0.25, mortality: 60,
     after: {Coronary artery disease: 3, Hypertension: 1.8, Atrial fibrillation: 2}}
  Chronic kidney disease:
    {rate: 2.8, doubling: 11, from_age: 25, after: {Type 2 diabetes: 3, Hypertension: 2}, mortality: 12}
  Gastroesophageal reflux: {rate: 4, doubling: 40, from_age: 18, after: {Obesity: 1.6}}
  Peptic ulcer: {rate: 1, doubling: 30, from_age: 20, smokers: 2}
  Psoriasis: {rate: 0.9, from_age: 10}
  Crohn's disease: {rate: 0, admissions: 0.05}
  Ulcerative colitis: {rate: 0.3, from_age: 15}
  Multiple sclerosis: {rate: 0.12, doubling: -40, from_age: 18, women: 2.5, smokers: 1.5}
  Rheumatoid arthritis: {rate: 0.5, doubling: 30, from_age: 20, women: 2.5, smokers: 1.6}
  Osteoarthritis: {rate: 12, doubling: 15, from_age: 35, women: 1.4, after: {Obesity: 1.8}}
  Gout: {rate: 2.5, doubling: 22, from_age: 30, women: 0.3, after: {Chronic kidney disease: 2.5}}
  Osteoporosis: {rate: 1.2, doubling: 12, from_age: 50, women: 4}
  Hypothyroidism: {rate: 1, doubling: 35, from_age: 15, women: 4}
  Anemia: {rate: 2, doubling: 25, women: 1.8, after: {Chronic kidney disease: 4}}
  Depression: {rate: 2.5, from_age: 14, women: 1.7, after: {Multiple sclerosis: 3}}
  Anxiety disorder: {rate: 1.5, from_age: 12, women: 1.7, after: {Depression: 4}}
  Migraine: {rate: 0.5, doubling: -30, from_age: 12, women: 3}
  Epilepsy: {rate: 0.3}
  Parkinson's disease: {rate: 0.6, doubling: 10, from_age: 45, women: 0.6, mortality: 25}
  Dementia: {rate: 1.5, doubling: 6.5, from_age: 50, mortality: 70}
  Breast cancer: {rate: 2.4, doubling: 22, from_age: 28, men: 0.01, mortality: 15}
  Prostate cancer: {rate: 2.4, doubling: 12, from_age: 45, women: 0, mortality: 10}
  Lung cancer: {rate: 0.5, doubling: 12, from_age: 40, smokers: 9, admissions: 0.4, mortality: 250}
  Colon cancer: {rate: 0.7, doubling: 13, from_age: 35, admissions: 0.1, mortality: 45}
  Myocardial infarction:
    {acute: true, rate: 3, doubling: 14, from_age: 30, women: 0.6, smokers: 2, inpatient: 0.95,
     emergency: 0.05, mortality: 20, after: {Coronary artery disease: 3, Type 2 diabetes: 2}}
  Ischemic stroke:
    {acute: true, rate: 1.8, doubling: 11, from_age: 30, inpatient: 0.9, emergency: 0.1, mortality: 35,
     after: {Atrial fibrillation: 4, Hypertension: 2}}
  Deep vein thrombosis: {acute: true, rate: 1.5, doubling: 20, from_age: 18, inpatient: 0.2, emergency: 0.5}
  Pulmonary embolism:
    {acute: true, rate: 0.8, doubling: 20, from_age: 18, inpatient: 0.9, emergency: 0.1,
     after: {Deep vein thrombosis: 10}}
  Gastrointestinal bleeding:
    {acute: true, rate: 2, doubling: 16, inpatient: 0.6, emergency: 0.3, after: {Peptic ulcer: 5}}
  Acute pancreatitis: {acute: true, rate: 0.7, from_age: 18, inpatient: 0.9, emergency: 0.1}
  Acute kidney injury:
    {acute: true, rate: 2.5, doubling: 14, inpatient: 0.85, emergency: 0.1,
     after: {Chronic kidney disease: 5, Heart failure: 3}}
  Pneumonia:
    {acute: true, rate: 8, doubling: 22, inpatient: 0.4, emergency: 0.2,
     after: {Chronic obstructive pulmonary disease: 4}}
  Sepsis: {acute: true, rate: 2.2, doubling: 14, inpatient: 1, mortality: 50, after: {Type 2 diabetes: 2}}
  Hip fracture:
    {acute: true, rate: 0.6, doubling: 8, from_age: 45, inpatient: 1, mortality: 40, after: {Osteoporosis: 3}}
  Hypoglycemia:
    {acute: true, rate: 0.2, inpatient: 0.2, emergency: 0.7, after: {Type 2 diabetes: 40, Type 1 diabetes: 200}}
  Angioedema: {acute: true, rate: 0.4, inpatient: 0.1, emergency: 0.7}
  Urinary tract infection: {acute: true, rate: 7, doubling: 45, women: 4, inpatient: 0.04, emergency: 0.15}
  Acute bronchitis: {acute: true, rate: 18, smokers: 1.8, emergency: 0.1}
  Ingrown nail: {acute: true, rate: 8}
  Ankle sprain: {acute: true, rate: 10, emergency: 0.5}
  Dental caries: {acute: true, rate: 12}
  Allergic rhinitis: {acute: true, rate: 12}

treatments:
  - condition: Type 2 diabetes
    share: 0.92
    delay: 120
    years: 3
    lines:
      - {metformin: 8, glipizide: 1, insulin glargine: 0.4}
      - {glipizide: 1.5, sitagliptin: 1, liraglutide: 1, semaglutide: 1.5, empagliflozin: 1.5, dapagliflozin: 1}
      - {insulin glargine: 3, semaglutide: 1, empagliflozin: 1}
    next_line: 0.75
  - condition: Hypertension
    share: 0.9
    delay: 400
    lines:
      - {lisinopril: 4, hydrochlorothiazide: 4, amlodipine: 1, losartan: 1}
      - {amlodipine: 3, losartan: 2, hydrochlorothiazide: 1, lisinopril: 1}
      - {metoprolol: 2, spironolactone: 1}
  - {condition: Type 1 diabetes, share: 1, years: 30, lines: [{insulin glargine: 1}]}
  - {condition: Hyperlipidemia, share: 0.65, delay: 400, lines: [{atorvastatin: 3, simvastatin: 2}]}
  - {condition: Coronary artery disease, share: 0.5, lines: [{aspirin: 1}]}
  - {condition: Myocardial infarction, share: 0.8, delay: 5, years: 1, lines: [{clopidogrel: 1}]}
  - {condition: Myocardial infarction, share: 0.7, delay: 10, lines: [{atorvastatin: 1}]}
  - {condition: Ischemic stroke, share: 0.8, delay: 5, lines: [{aspirin: 2, clopidogrel: 1}]}
  - {condition: Heart failure, share: 0.8, lines: [{furosemide: 1}, {metoprolol: 2, spironolactone: 1}]}
  - condition: Atrial fibrillation
    share: 0.85
    lines: [{warfarin: 4, apixaban: 4, rivaroxaban: 2}, {metoprolol: 1}]
  - {condition: Deep vein thrombosis, share: 0.9, delay: 2, years: 0.4, lines: [{apixaban: 1, warfarin: 1}]}
  - condition: Osteoarthritis
    share: 0.9
    delay: 500
    years: 0.3
    lines: [{celecoxib: 5, diclofenac: 4, acetaminophen: 1}, {ibuprofen: 1, acetaminophen: 1}]
    next_line: 0.3
  - {condition: Ankle sprain, share: 0.5, delay: 0, days: 7, lines: [{ibuprofen: 1}]}
  - {condition: Rheumatoid arthritis, share: 0.85, lines: [{methotrexate: 1}, {adalimumab: 1, prednisone: 1}]}
  - {condition: Crohn's disease, share: 0.6, years: 1, lines: [{prednisone: 1}, {adalimumab: 1}]}
  - {condition: Gastroesophageal reflux, share: 0.7, delay: 300, years: 1, lines: [{omeprazole: 3, pantoprazole: 2}]}
  - {condition: Gastrointestinal bleeding, share: 0.7, delay: 5, years: 0.5, lines: [{pantoprazole: 1}]}
  - {condition: Asthma, share: 0.8, years: 1, lines: [{albuterol: 1}, {fluticasone: 1}]}
  - {condition: Chronic obstructive pulmonary disease, share: 0.8, lines: [{tiotropium: 2, albuterol: 1}]}
  - {condition: Depression, share: 0.65, delay: 300, years: 1, lines: [{sertraline: 3, fluoxetine: 2}]}
  - {condition: Dementia, share: 0.5, lines: [{donepezil: 1}]}
  - {condition: Epilepsy, share: 0.8, lines: [{levetiracetam: 1}]}
  - {condition: Hypothyroidism, share: 0.85, lines: [{levothyroxine: 1}]}
  - {condition: Gout, share: 0.5, lines: [{allopurinol: 1}]}
  - {condition: Osteoporosis, share: 0.5, lines: [{alendronate: 1}]}
  - {condition: Breast cancer, share: 0.55, lines: [{tamoxifen: 1}]}
  - {condition: Pneumonia, share: 0.9, delay: 0, days: 7, lines: [{amoxicillin: 1, azithromycin: 1}]}
  - {condition: Acute bronchitis, share: 0.4, delay: 0, days: 5, lines: [{azithromycin: 1}]}

labs:
  Systolic blood pressure:
    {share: 0.2, unit: mmHg, median: 120, spread: 0.09, normal: [90, 130], digits: 0, per_decade: 1.015,
     given: {Hypertension: 1.15}}
  Diastolic blood pressure:
    {share: 0.2, unit: mmHg, median: 75, spread: 0.09, normal: [60, 85], digits: 0, given: {Hypertension: 1.12}}
  Body mass index: {share: 0.14, unit: kg/m2, median: 25, spread: 0.11, normal: [18.5, 25], given: {Obesity: 1.4}}
  Glucose:
    {share: 0.12, unit: mg/dL, median: 92, spread: 0.13, normal: [70, 100], digits: 0,
     given: {Type 2 diabetes: 1.6, Type 1 diabetes: 1.8}, si: {unit: mmol/L, factor: 0.05551}}
  Whole blood glucose:
    {share: 0.02, unit: mg/dL, median: 95, spread: 0.16, normal: [70, 110], digits: 0,
     given: {Type 2 diabetes: 1.6, Type 1 diabetes: 1.8}, si: {unit: mmol/L, factor: 0.05551}}
  HbA1c:
    {share: 0.04, monitored: 0.7, unit: "%", median: 5.3, spread: 0.1, normal: [4, 5.6],
     given: {Type 2 diabetes: 1.45, Type 1 diabetes: 1.55},
     si: {unit: mmol/mol, factor: 10.929, offset: -23.5, digits: 0}}
  Creatinine:
    {share: 0.1, monitored: 0.7, unit: mg/dL, median: 0.98, spread: 0.17, normal: [0.6, 1.3], digits: 2,
     women: 0.8, per_decade: 1.02, given: {Chronic kidney disease: 1.7},
     si: {unit: µmol/L, factor: 88.42, digits: 0}}
  eGFR:
    {share: 0.1, monitored: 0.7, unit: mL/min/1.73m2, median: 84, spread: 0.17, normal: [60, 130], digits: 0,
     per_decade: 0.95, given: {Chronic kidney disease: 0.53}}
  Potassium:
    {share: 0.09, unit: mmol/L, median: 4.2, spread: 0.09, normal: [3.5, 5.1],
     given: {Chronic kidney disease: 1.1}}
  Sodium: {share: 0.06, unit: mmol/L, median: 140, spread: 0.02, normal: [135, 145], digits: 0}
  LDL cholesterol:
    {share: 0.06, monitored: 0.25, unit: mg/dL, median: 105, spread: 0.24, normal: [40, 130], digits: 0,
     given: {Hyperlipidemia: 1.35}, si: {unit: mmol/L, factor: 0.02586, digits: 2}}
  HDL cholesterol:
    {share: 0.06, unit: mg/dL, median: 48, spread: 0.22, normal: [40, 90], digits: 0, women: 1.2,
     si: {unit: mmol/L, factor: 0.02586, digits: 2}}
  Total cholesterol:
    {share: 0.06, unit: mg/dL, median: 185, spread: 0.15, normal: [120, 200], digits: 0,
     given: {Hyperlipidemia: 1.25}, si: {unit: mmol/L, factor: 0.02586, digits: 2}}
  Hemoglobin:
    {share: 0.08, monitored: 0.4, unit: g/dL, median: 14.8, spread: 0.07, normal: [12, 17], women: 0.9,
     given: {Anemia: 0.76}, si: {unit: g/L, factor: 10, digits: 0}}
  Platelet count: {share: 0.05, unit: 1000/µL, median: 245, spread: 0.24, normal: [150, 400], digits: 0}
  Alanine aminotransferase:
    {share: 0.07, unit: U/L, median: 24, spread: 0.65, normal: [7, 45], digits: 0, women: 0.8,
     given: {Obesity: 1.35}}

screening:
  Mammography: {share: 0.3, ages: [50, 74], women_only: true}
  Colonoscopy: {share: 0.06, ages: [50, 75]}
  Electrocardiogram: {share: 0.04, ages: [40, 110]}

procedures:  # the share of a condition's records that come with the procedure
  Myocardial infarction: {Percutaneous coronary intervention: 0.55, Electrocardiogram: 0.95}
  Heart failure: {Echocardiography: 0.35}
  Atrial fibrillation: {Electrocardiogram: 0.5}
  Gastrointestinal bleeding: {Colonoscopy: 0.4}
  Osteoarthritis: {Knee replacement: 0.03, Hip replacement: 0.015}
  Hip fracture: {Hip replacement: 0.4}
  Chronic kidney disease: {Dialysis: 0.03}
  Acute kidney injury: {Dialysis: 0.06}
  Breast cancer: {Chemotherapy: 0.2}
  Lung cancer: {Chemotherapy: 0.5}
  Colon cancer: {Chemotherapy: 0.3}
