# Clinical abbreviations that the library's aliases lack. Model-written. One with several meanings is never chosen for you.
AAA: abdominal aortic aneurysm
AD: [Alzheimer's disease, atopic dermatitis]
ADHD: attention deficit hyperactivity disorder
ALS: amyotrophic lateral sclerosis
AMD: age-related macular degeneration
ARF: [acute renal failure, acute respiratory failure, acute rheumatic fever]
ASD: [autism spectrum disorder, atrial septal defect]
BCC: basal cell carcinoma
BPD: [borderline personality disorder, bipolar disorder, bronchopulmonary dysplasia]
BPPV: benign paroxysmal positional vertigo
CABG: coronary artery bypass graft
CAP: community acquired pneumonia
CBC: complete blood count
CD: [Crohn's disease, celiac disease]
CF: cystic fibrosis
CHD: [coronary heart disease, congenital heart disease]
CMV: cytomegalovirus
CRC: colorectal cancer
CT: computed tomography
CVA: cerebrovascular accident
CVD: [cardiovascular disease, cerebrovascular disease]
CXR: chest X-ray
DVT: deep venous thrombosis
EEG: electroencephalogram
EGD: esophagogastroduodenoscopy
ERCP: endoscopic retrograde cholangiopancreatography
ESRD: end-stage renal disease
GAD: generalized anxiety disorder
GBS: [Guillain-Barre syndrome, group B streptococcus]
GDM: gestational diabetes mellitus
GERD: gastroesophageal reflux disease
GI: gastrointestinal
HCC: hepatocellular carcinoma
HCM: hypertrophic cardiomyopathy
HFpEF: heart failure with normal ejection fraction
HFrEF: heart failure with reduced ejection fraction
ICH: [intracerebral hemorrhage, intracranial hemorrhage]
IPF: idiopathic pulmonary fibrosis
LBBB: left bundle branch block
LVH: left ventricular hypertrophy
MDD: major depressive disorder
MM: [multiple myeloma, malignant melanoma]
MR: [mitral regurgitation, magnetic resonance]
MRI: magnetic resonance imaging
MS: [multiple sclerosis, mitral stenosis]
MTX: methotrexate
NAFLD: non-alcoholic fatty liver disease
NASH: nonalcoholic steatohepatitis
NHL: non-Hodgkin lymphoma
NSTEMI: acute non-ST segment elevation myocardial infarction
OA: osteoarthritis
OSA: obstructive sleep apnea syndrome
PAD: peripheral arterial disease
PAH: pulmonary arterial hypertension
PD: [Parkinson's disease, peritoneal dialysis, personality disorder]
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
STEMI: acute ST segment elevation myocardial infarction
TB: tuberculosis
TTP: thrombotic thrombocytopenic purpura
UC: ulcerative colitis
URI: upper respiratory infection
VF: ventricular fibrillation
VSD: ventricular septal defect
VT: ventricular tachycardia
