# Words of a condition's name that tell its course or sex, for conditions that the library lacks. Model-written.
# A `*` stands for any letters. The first group with a word in the name decides, and `neither` gives no answer.
course:
  - neither: on chronic, and chronic, recurrent, in remission, without crisis, hay fever, HIV, immunodeficiency virus
  - lasting: history of, sequela*, late effect*, old, leukemia
  - acute: acute, subacute, transient, exacerbation, crisis, pregnancy, gestational, childbirth, postpartum, puerper*,
      *acidosis, coma, hypoglycemi*
  - lasting: chronic, congenital, hereditary, familial, permanent, persistent, progressive, back pain, backache,
      menstrual bleeding
  - neither: spinal cord injury, injury of spinal cord, malignant hyper*, pain syndrome, newborn, neonatal
  - acute: fracture*, injury, injuries, wound*, burn, sprain, strain, contusion, laceration, abrasion, dislocation,
      concussion, poisoning, overdose, intoxication, withdrawal, foreign body, hemorrhage, bleeding, hematoma, abscess,
      cellulitis, gangrene, sepsis, septic, shock, infection, infective, infected, pneumonia, perforation, rupture,
      infarction, embolism, thrombosis, arrest, effusion, anaphyla*, colic, pain, fever, cough, nausea, vomiting,
      diarrhea, ^colitis$
  - lasting: malignant, metasta*, *carcinoma, *sarcoma, *blastoma, lymphoma, melanoma, myeloma, cancer, degenerat*,
      *dystrophy, *sclerosis, cirrhosis, fibrosis, dementia, cardiomyopathy, *neuropathy, retinopathy, osteoarthritis,
      osteoporosis, rheumatoid, *scoliosis, glaucoma, cataract, epilepsy, asthma, bipolar, schizo*, personality,
      dependence, diabetes
sex:
  - neither: fetus, fetal, newborn, neonatal, infant, maternal, family history, partner
  - female: female, uterus, uterine, ovary, ovarian, vagina, vaginal, vaginitis, vulv*, cervix, cervicitis, endometri*,
      fallopian, *menstrua*, *menopaus*, *menorrhea, pregnancy, obstetric*, childbirth, postpartum, puerper*
  - male: male, prostat*, testis, testic*, penis, penile, scrot*, epididym*
