# The domain that this release's data was made in, and is read in.
persona: You are a personal assistant.

keys:
  home.city: {description: where they live, category: personal, importance: 0.8}
  allergy.*: {description: one key per allergen, category: food, importance: 1, pinned: true}
  condition.*: {description: one key per diagnosis, category: health, sensitive: true}
  body.weight: {category: health, series: true, unit: kg}

protected_topics: [refunds]

extraction: {policy: every_n, every: 10, idle_minutes: 30}

budgets: {window: 100, summary: 100}
