measurement:
  glucose:
    aliases: [blood glucose, blood sugar]
    include: {3004501: serum glucose, 3000483: whole blood glucose}
  whole_blood_glucose:
    include: {3000483: whole blood glucose}
  hba1c:
    name: HbA1c
    aliases: [A1c, hemoglobin A1c, glycated hemoglobin]
    include: {3004410: HbA1c, 3003309: HbA1c by electrophoresis, 3005673: HbA1c by HPLC}
  creatinine:
    aliases: [serum creatinine]
    include: {3016723: serum creatinine, 3051825: whole blood creatinine}
  egfr:
    name: eGFR
    aliases: [estimated glomerular filtration rate]
    include: {46236952: eGFR by MDRD, 40764999: eGFR by CKD-EPI, 3049187: eGFR by MDRD (non-Black),
      3053283: eGFR by MDRD (Black)}
  ldl_cholesterol:
    name: LDL cholesterol
    aliases: [LDL]
    include: {3028437: LDL cholesterol, 3009966: direct LDL cholesterol, 3028288: calculated LDL cholesterol}
  hdl_cholesterol:
    name: HDL cholesterol
    aliases: [HDL]
    include: {3007070: HDL cholesterol}
  total_cholesterol:
    include: {3027114: total cholesterol}
  triglycerides:
    include: {3022192: triglycerides}
  potassium:
    aliases: [serum potassium]
    include: {3023103: serum potassium, 3005456: whole blood potassium}
  sodium:
    aliases: [serum sodium]
    include: {3019550: serum sodium, 3000285: whole blood sodium}
  hemoglobin:
    include: {3000963: hemoglobin}
  platelet_count:
    include: {3024929: automated platelet count, 3007461: platelet count}
  white_blood_cell_count:
    aliases: [WBC, white cell count]
    include: {3000905: automated white blood cell count, 3010813: white blood cell count}
  alanine_aminotransferase:
    aliases: [ALT]
    include: {3006923: alanine aminotransferase}
  aspartate_aminotransferase:
    aliases: [AST]
    include: {3013721: aspartate aminotransferase}
  systolic_blood_pressure:
    include: {3004249: systolic blood pressure}
  diastolic_blood_pressure:
    include: {3012888: diastolic blood pressure}
  body_mass_index:
    aliases: [BMI]
    include: {3038553: body mass index}

