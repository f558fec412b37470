# Words of a condition's name that tell its course or sex, for conditions that the library lacks. Model-written.
# A `*` stands for any letters. The first group with a word in the name decides.
course:
  - lasting: history of, sequela*, late effect*, old, on chronic, and chronic
  - acute: acute, subacute, transient, exacerbation, crisis, pregnancy, childbirth, postpartum, puerper*, newborn,
      neonatal, postoperative
  - lasting: chronic, congenital, hereditary, familial, permanent, persistent, progressive
  - acute: fracture*, injury, injuries, wound*, burn, sprain, strain, contusion, laceration, abrasion, dislocation,
      concussion, poisoning, overdose, foreign body, hemorrhage, bleeding, hematoma, abscess, cellulitis, sepsis, shock,
      infection, pneumonia, perforation, rupture, infarction, embolism, thrombosis, pain, fever
  - lasting: malignant, carcinoma, *sarcoma, lymphoma, leukemia, melanoma, cancer, degenerat*, *dystrophy, *sclerosis,
      dementia, *myopathy, osteoarthritis, dependence, diabetes, diabetic
sex:
  - neither: fetus, fetal, newborn, neonatal, maternal, family history, partner
  - female: female, uterus, uterine, ovary, ovarian, vagin*, vulv*, cervix, endometri*, fallopian, menstrua*, *menopaus*,
      *menorrhea, pregnancy, childbirth, postpartum, puerper*
  - male: male, prostat*, testis, testic*, penis, penile, scrot*, epididym*
