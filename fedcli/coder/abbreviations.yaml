# Clinical abbreviations that the library's aliases lack. Model-written. One with several meanings is never chosen for you.
AAA: abdominal aortic aneurysm
ACS: acute coronary syndrome
AD: [Alzheimer's disease, atopic dermatitis]
ADHD: attention deficit hyperactivity disorder
AKI: acute kidney injury
ALS: amyotrophic lateral sclerosis
AMD: age-related macular degeneration
AMI: acute myocardial infarction
AML: acute myeloid leukemia
ARDS: acute respiratory distress syndrome
ARF: [acute renal failure, acute respiratory failure, acute rheumatic fever]
ASD: [autism spectrum disorder, atrial septal defect]
BCC: basal cell carcinoma
BPD: [borderline personality disorder, bipolar disorder, bronchopulmonary dysplasia]
BPH: benign prostatic hyperplasia
BPPV: benign paroxysmal positional vertigo
CABG: coronary artery bypass graft
CAP: community acquired pneumonia
CBC: complete blood count
CD: [Crohn's disease, celiac disease]
CF: cystic fibrosis
CHD: [coronary heart disease, congenital heart disease]
CLL: chronic lymphocytic leukemia
CML: chronic myeloid leukemia
CMV: cytomegalovirus
CRC: colorectal cancer
CT: computed tomography
CVA: cerebrovascular accident
CVD: [cardiovascular disease, cerebrovascular disease]
CXR: chest X-ray
DIC: disseminated intravascular coagulation
DKA: diabetic ketoacidosis
DM: [diabetes mellitus, dermatomyositis]
DVT: deep venous thrombosis
ECG: electrocardiogram
EEG: electroencephalogram
EGD: esophagogastroduodenoscopy
EKG: electrocardiogram
ERCP: endoscopic retrograde cholangiopancreatography
ESRD: end-stage renal disease
GAD: generalized anxiety disorder
GBS: [Guillain-Barre syndrome, group B streptococcus]
GDM: gestational diabetes mellitus
GERD: gastroesophageal reflux disease
GI: gastrointestinal
HCC: hepatocellular carcinoma
HCM: hypertrophic cardiomyopathy
HCTZ: hydrochlorothiazide
HFpEF: heart failure with normal ejection fraction
HFrEF: heart failure with reduced ejection fraction
IBD: inflammatory bowel disease
IBS: irritable bowel syndrome
ICH: [intracerebral hemorrhage, intracranial hemorrhage]
IHD: ischemic heart disease
ILD: interstitial lung disease
IPF: idiopathic pulmonary fibrosis
ITP: immune thrombocytopenia
JIA: juvenile idiopathic arthritis
LBBB: left bundle branch block
LVH: left ventricular hypertrophy
MCI: mild cognitive impairment
MDD: major depressive disorder
MDS: myelodysplastic syndrome
MM: [multiple myeloma, malignant melanoma]
MR: [mitral regurgitation, magnetic resonance]
MRI: magnetic resonance imaging
MS: [multiple sclerosis, mitral stenosis]
MTX: methotrexate
NAFLD: non-alcoholic fatty liver disease
NASH: nonalcoholic steatohepatitis
NHL: non-Hodgkin lymphoma
NSCLC: non-small cell lung cancer
NSTEMI: acute non-ST segment elevation myocardial infarction
OA: osteoarthritis
OCD: obsessive-compulsive disorder
OSA: obstructive sleep apnea syndrome
OUD: opioid use disorder
PAD: peripheral arterial disease
PAH: pulmonary arterial hypertension
PCI: percutaneous coronary intervention
PCOS: polycystic ovary syndrome
PD: [Parkinson's disease, peritoneal dialysis, personality disorder]
PE: [pulmonary embolism, pre-eclampsia, pleural effusion]
PID: [pelvic inflammatory disease, primary immunodeficiency]
PMR: polymyalgia rheumatica
PTSD: posttraumatic stress disorder
PUD: peptic ulcer
PVD: [peripheral vascular disease, posterior vitreous detachment]
RBBB: right bundle branch block
RCC: renal cell carcinoma
RSV: respiratory syncytial virus
SAH: subarachnoid hemorrhage
SCD: [sickle cell disease, sudden cardiac death]
SCLC: small cell lung cancer
SLE: systemic lupus erythematosus
STEMI: acute ST segment elevation myocardial infarction
SVT: supraventricular tachycardia
TB: tuberculosis
TBI: traumatic brain injury
TIA: transient ischemic attack
TTP: thrombotic thrombocytopenic purpura
UC: ulcerative colitis
URI: upper respiratory infection
URTI: upper respiratory infection
UTI: urinary tract infection
VF: ventricular fibrillation
VSD: ventricular septal defect
VT: ventricular tachycardia
VTE: venous thromboembolism
