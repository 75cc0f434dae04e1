# SCBU's own rules. They are unvalidated: the sources support each sign, and no study has tested these thresholds.
# A sign is `shown` if its act appears in at least half of the judged trials, and `absent` if it never
# appears in two or more. Anything between, a single missed trial included, is `unclear`.
absent_needs_trials: 2

signs:
  name:
    reason: >-
      Not turning to one's name is specific to autism or delay, though half of autistic infants do turn
      (Nadig et al. 2007). That study passed a turn at the second call, so such a turn is never read as absent.
    near_miss: {share: 0.01, within_prompts: 2}
  smiling:
    reason: >-
      A lack of warm expressions joined with gaze separated autistic toddlers from delayed and typical ones
      (Wetherby et al. 2004). Three of these trials are led by a stranger, so a child who often gives either
      the smile or the gaze is not read as absent.
    near_miss: {share: 0.5}
  pointing:
    reason: >-
      A lack of pointing separated autistic from typical toddlers, though not from delayed ones
      (Wetherby et al. 2004).
  following:
    reason: >-
      Following an adult's point is one of the key items of the CHAT screen at 18 months
      (Baron-Cohen et al. 2000).
  sharing:
    reason: >-
      Not sharing interest separated autistic toddlers from delayed and typical ones (Wetherby et al. 2004), and
      not pointing to show interest marks risk in the CHAT (Baron-Cohen et al. 2000).

other_signs:
  reason: The protocol's authors chose this skill. SCBU has no source for it.

# The first rule whose conditions all hold gives the reading.
rules:
  - result: ASD
    leaning: ASD
    when: {min_absent: 2, absent_any_of: [pointing, sharing], more_absent_than_shown: true}
    reason: >-
      Two or more early social skills never appeared, pointing or sharing among them, and they outnumber those
      that were shown. It is a cluster of missing skills that marks autism, not any one.
  - result: TD
    leaning: TD
    when: {max_absent: 0, max_not_shown: 1, shown_any_of: [pointing, sharing]}
    reason: >-
      No skill was absent, at most one was unclear, and the child pointed or shared. Some typical toddlers
      miss one such skill (Baron-Cohen et al. 1992).
  - result: TD
    leaning: TD
    when: {max_absent: 0, min_shown: 3, shown_any_of: [sharing]}
    reason: >-
      No skill was absent and most were shown, among them sharing unasked, which is the hardest to prompt.
  - result: inconclusive
    leaning: ASD
    when: {min_not_shown: 2}
    reason: >-
      The picture is mixed: two or more skills were absent or unclear, without the cluster of absences that
      would mark autism.
  - result: inconclusive
    leaning: TD
    when: {}
    reason: >-
      The picture is mixed: one skill was absent, or too few were observed, to read the visit as typical.
