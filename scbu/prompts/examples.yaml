# Fictional worked examples for small models. Each count is [trials with the act, trials judged].
examples:
  - counts: {name: [2, 2], smiling: [1, 4], pointing: [3, 4], following: [1, 1], sharing: [2, 3]}
    perspective: As a paediatrician, weigh all the skills.
    reasons: The child is strong in name, pointing, following and sharing, and weak in smiling. Most skills are strong, as in typical development.
    verdict: TD
  - counts: {name: [0, 2], smiling: [1, 4], pointing: [0, 4], following: [1, 1], sharing: [0, 3]}
    perspective: As a speech therapist, start from gestures.
    reasons: The child is weak in pointing, sharing, name and smiling, and strong in following. Most skills are weak, which suggests autism.
    verdict: ASD
  - counts: {name: [2, 2], smiling: [0, 3], pointing: [1, 4], following: [0, 1], sharing: [0, 2]}
    colleagues:
      - {member: "1", model: fictional, vote: TD, reasons: The child is strong in name.}
      - {member: "2", model: fictional, vote: ASD, reasons: The child is weak in sharing.}
    corrections: [The child is weak in pointing.]
    perspective: As a psychologist, start from how the child responds to people.
    reasons: The child is strong in name, but weak in smiling, pointing, following and sharing. Most skills are weak, which suggests autism.
    verdict: ASD
  - counts: {name: [0, 2], smiling: [3, 4], pointing: [2, 3], following: [0, 1], sharing: [3, 3]}
    colleagues:
      - {member: "1", model: fictional, vote: TD, reasons: The child is strong in pointing.}
      - {member: "2", model: fictional, vote: ASD, reasons: The child is weak in name.}
    perspective: As the chair, sum up.
    reasons: The child is weak in name and following, but strong in smiling, pointing and sharing. Most skills are strong, as in typical development.
    verdict: TD
