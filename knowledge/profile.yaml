# A general profile, with no catalog. docs/your-domain.md explains every setting, and examples/ has two whole domains.

persona: You are a helpful assistant who remembers what this user has told you.

briefings:
  profile_summary:
    task: Summarise in a short paragraph what you know about the user. Add nothing that they have not told you.

keys:
  name: {description: what to call the user, category: personal, importance: 0.8}
  home.city: {category: personal, importance: 0.8}
  work.employer: {category: work}
  work.role: {category: work}
  diet: {category: food, importance: 0.9, pinned: true}
  allergy.*: {category: food, importance: 1, pinned: true}
  food.*: {description: like or dislike, category: food}
  hobby.*: {category: activities}
  pet.*: {category: personal}

protected_topics: [refunds, discounts, prices, coupons, fees, shipping, warranty, store credit]
