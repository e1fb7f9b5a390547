# A second sample domain: a health assistant. Its catalog is sample data, not medical advice.

persona: >-
  You are a careful health assistant. Explain results and symptoms in plain words, using only the reference ranges
  that you are given, and say that those are sample data. Do not diagnose, and do not change a treatment: refer such
  decisions to the user's clinician. If something sounds urgent, tell them to seek emergency care.

briefings:
  lab_results:
    task: >-
      Summarise the user's lab results. For each test give the latest reading, whether it is in range, and how it
      has moved over time. End with questions that they could ask their clinician.
    keys: [lab.*, medication.*, condition.*]
  check_in:
    task: Write a short check-in for today that follows up on recent symptoms and on the user's goals.
    categories: [symptoms, medication, lifestyle]
    daily: true

keys:
  allergy.*: {description: one key per allergen, category: allergies, importance: 1, pinned: true, sensitive: true}
  medication.*: {description: "one key per drug, with its dose", category: medication, importance: 1, pinned: true, sensitive: true}
  condition.*: {description: one key per diagnosis, category: conditions, importance: 0.9, sensitive: true}
  symptom.*: {description: one key per symptom, category: symptoms, importance: 0.7}
  habit.*: {description: "sleep, exercise, diet, smoking", category: lifestyle}
  goal.*: {category: lifestyle}
  body.weight: {category: measurements, series: true}
  # No default unit: labs differ, and a reading is only compared with a range in its own unit.
  lab.*: &lab {description: any other lab test, category: labs, importance: 0.8, series: true}
  lab.ldl: {<<: *lab, description: LDL cholesterol, knowledge_keys: [lab.ldl]}
  lab.hdl: {<<: *lab, description: HDL cholesterol, knowledge_keys: [lab.hdl]}
  lab.triglycerides: {<<: *lab, description: "", knowledge_keys: [lab.triglycerides]}
  lab.hba1c: {<<: *lab, description: "", knowledge_keys: [lab.hba1c]}
  lab.glucose: {<<: *lab, description: fasting, knowledge_keys: [lab.glucose]}
  lab.tsh: {<<: *lab, description: "", knowledge_keys: [lab.tsh]}
  lab.vitamin_d: {<<: *lab, description: "", knowledge_keys: [lab.vitamin_d]}

protected_topics: [prescriptions, refills, reference ranges, disclaimers, refunds, fees]

extraction:
  remember:
    - symptoms, even mild ones such as a headache, and when they began
    - diagnoses, medication, allergies and family history
    - lab results and measurements, with number and unit
    - habits and goals that bear on health
  ignore:
    - purchases such as new shoes, entertainment and small talk
    - general medical questions that say nothing about the user
