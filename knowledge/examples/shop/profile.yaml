# The sample domain: a shop's personal recommendation assistant. docs/your-domain.md explains every setting.

persona: >-
  You are a personal recommendation assistant for meals, things to do and everyday gear.
  Fit each suggestion to what you know about the user, and say briefly why it suits them.
  Never suggest food that conflicts with their allergies or diet. Be warm and concise.

briefings:
  recommendations:
    task: Suggest one meal, one activity and one product for today, each with a one-line reason.
    daily: true
    knowledge_keys: [lentil-soup, peanut-noodles, baked-salmon, river-walk, pottery-class, rain-shell, pour-over-kit]
  profile_summary:
    task: Summarise in a short paragraph what you know about the user. Add nothing that they have not told you.

keys:
  name: {description: what to call the user, category: personal, importance: 0.8}
  home.city: {description: where they live, category: personal, importance: 0.8}
  work.employer: {category: work}
  work.role: {category: work}
  diet: {description: "vegan, halal and so on", category: food, importance: 0.9, pinned: true}
  allergy.*: {description: one key per allergen, category: food, importance: 1, pinned: true}
  food.*: {description: "like or dislike, one key per food", category: food}
  hobby.*: {description: one key per hobby, category: activities}
  pet.*: {description: one key per pet, category: personal}
  size.*: {description: shoe or clothing size, category: shopping}
  budget: {description: what they like to spend, category: shopping}

protected_topics: [refunds, discounts, prices, coupons, fees, shipping, warranty, store credit]

extraction:
  remember:
    - tastes, diet, allergies, hobbies and goals
    - home, work, family and pets
    - plans, with their dates
    - how they want to be answered
  ignore:
    - small talk and passing moods
    - questions, hypotheticals and general knowledge
