# Fictional worked examples for small models. Each count is [trials with the act, trials judged].
examples:
  - counts: {name: [2, 2], smiling: [1, 4], pointing: [3, 4], following: [1, 1], sharing: [2, 3]}
    reasons: "Strong: name 2 of 2, pointing 3 of 4, following 1 of 1, sharing 2 of 3. Weak: smiling 1 of 4. Most skills are strong."
    verdict: TD
  - counts: {name: [0, 2], smiling: [1, 4], pointing: [0, 4], following: [1, 1], sharing: [0, 3]}
    reasons: "Strong: following 1 of 1. Weak: name 0 of 2, smiling 1 of 4, pointing 0 of 4, sharing 0 of 3. Most skills are weak."
    verdict: ASD
  - counts: {name: [2, 2], smiling: [0, 3], pointing: [1, 4], following: [0, 1], sharing: [0, 2]}
    reasons: "Strong: name 2 of 2. Weak: smiling 0 of 3, pointing 1 of 4, following 0 of 1, sharing 0 of 2. Most skills are weak."
    verdict: ASD
  - counts: {name: [1, 2], smiling: [3, 4], pointing: [2, 3], following: [0, 1], sharing: [3, 3]}
    reasons: "Strong: name 1 of 2, smiling 3 of 4, pointing 2 of 3, sharing 3 of 3. Weak: following 0 of 1. Most skills are strong."
    verdict: TD
