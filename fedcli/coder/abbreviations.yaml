# Clinical abbreviations that the library's aliases lack. Model-written. One with several meanings is never chosen for you.
A-fib: atrial fibrillation
AAA: abdominal aortic aneurysm
ABG: arterial blood gas
AC: [anticoagulation, doxorubicin and cyclophosphamide]
AD: [Alzheimer's disease, atopic dermatitis]
ADHD: attention deficit hyperactivity disorder
ADPKD: autosomal dominant polycystic kidney disease
AIHA: autoimmune hemolytic anemia
AMD: age-related macular degeneration
ANA: antinuclear antibody
ARF: [acute renal failure, acute respiratory failure, acute rheumatic fever]
ASD: [autism spectrum disorder, atrial septal defect]
AVM: arteriovenous malformation
BMP: basic metabolic panel
BPD: [borderline personality disorder, bipolar disorder, bronchopulmonary dysplasia]
BPPV: benign paroxysmal positional vertigo
CABG: coronary artery bypass graft
CAP: community acquired pneumonia
cath: cardiac catheterization
CAUTI: catheter-associated urinary tract infection
CBC: complete blood count
CD: [Crohn's disease, celiac disease]
CEA: [carcinoembryonic antigen, carotid endarterectomy]
CF: cystic fibrosis
CHD: [coronary heart disease, congenital heart disease]
CIDP: chronic inflammatory demyelinating polyneuropathy
CLABSI: central line associated bloodstream infection
CMP: [comprehensive metabolic panel, cardiomyopathy]
CMV: cytomegalovirus
CPAP: continuous positive airway pressure
CPR: cardiopulmonary resuscitation
CRRT: continuous renal replacement therapy
CT: computed tomography
CTX: [ceftriaxone, cyclophosphamide]
CVA: cerebrovascular accident
DCIS: ductal carcinoma in situ
DCM: dilated cardiomyopathy
dex: [dexamethasone, dexmedetomidine]
DLBCL: diffuse large B-cell lymphoma
DPN: diabetic peripheral neuropathy
DVT: deep venous thrombosis
EBV: Epstein-Barr virus
ECMO: extracorporeal membrane oxygenation
ECT: electroconvulsive therapy
EEG: electroencephalogram
EGD: esophagogastroduodenoscopy
EMG: electromyography
ERCP: endoscopic retrograde cholangiopancreatography
ESRD: end-stage renal disease
GBM: glioblastoma multiforme
GBS: [Guillain-Barre syndrome, group B streptococcus]
GDM: gestational diabetes mellitus
GERD: gastroesophageal reflux disease
GI: gastrointestinal
GVHD: graft versus host disease
HAP: hospital acquired pneumonia
HCC: hepatocellular carcinoma
HCG: human chorionic gonadotropin
HCM: hypertrophic cardiomyopathy
HFpEF: heart failure with normal ejection fraction
HFrEF: heart failure with reduced ejection fraction
HSV: herpes simplex virus
ICH: [intracerebral hemorrhage, intracranial hemorrhage]
IPF: idiopathic pulmonary fibrosis
IUD: intrauterine contraceptive device
IVDU: intravenous drug user
LBBB: left bundle branch block
levo: [levothyroxine, levofloxacin, norepinephrine]
LP: lumbar puncture
LVAD: left ventricular assist device
LVH: left ventricular hypertrophy
MDD: major depressive disorder
MGUS: monoclonal gammopathy of uncertain significance
MM: [multiple myeloma, malignant melanoma]
MR: [mitral regurgitation, magnetic resonance]
MRA: [mineralocorticoid receptor antagonists, magnetic resonance angiography]
MS: [multiple sclerosis, mitral stenosis]
NAFLD: non-alcoholic fatty liver disease
NSTEMI: acute non-ST segment elevation myocardial infarction
OAB: overactive bladder
OSA: obstructive sleep apnea syndrome
oxy: [oxycodone, oxytocin]
PCN: [penicillins, percutaneous nephrostomy]
PD: [Parkinson's disease, peritoneal dialysis, personality disorder]
PHQ-9: Patient Health Questionnaire 9 item (PHQ-9) total score [Reported]
PHQ9: Patient Health Questionnaire 9 item (PHQ-9) total score [Reported]
PICC: peripherally inserted central catheter
PID: [pelvic inflammatory disease, primary immunodeficiency]
PKD: polycystic kidney disease
PMR: polymyalgia rheumatica
PPH: [postpartum hemorrhage, primary pulmonary hypertension]
PTSD: posttraumatic stress disorder
PVD: [peripheral vascular disease, posterior vitreous detachment]
RBBB: right bundle branch block
RCC: renal cell carcinoma
RSV: respiratory syncytial virus
SAH: subarachnoid hemorrhage
SBO: small bowel obstruction
SCD: [sickle cell disease, sudden cardiac death]
SDH: subdural hematoma
SIADH: syndrome of inappropriate vasopressin secretion
SNF: skilled nursing facility
SSI: [surgical site infection, sliding scale insulin]
STEMI: acute ST segment elevation myocardial infarction
tac: [tacrolimus, triamcinolone]
TAVI: transcatheter aortic valve implantation
TAVR: transcatheter aortic valve implantation
TPN: total parenteral nutrition
TTE: transthoracic echocardiography
TTP: thrombotic thrombocytopenic purpura
TURP: transurethral prostatectomy
UA: [urinalysis, unstable angina, uric acid]
VAP: ventilator associated pneumonia
VSD: ventricular septal defect
WPW: Wolff-Parkinson-White syndrome
