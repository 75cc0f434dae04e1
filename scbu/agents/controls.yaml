# Fictional children for 'scbu models check', written and labelled by a model that had not seen the rubric or the prompts.
# controls.py gives the words' meanings.
controls:
  - label: TD
    about: Outgoing and talkative, names what he sees, too busy to mind his parent leaving at first.
    age_months: 28
    sex: male
    trials: {P1: look speak, P2: look, P3: look smile, P4: look smile speak, P5: look smile, P6: look smile, P7: look point speak, P8: look speak adult, P9: look point adult, P10: again look, P11: look speak adult, P12: look point speak adult, P13: look point adult, P14: look speak, P15: toy, P16: look speak chase}
  - label: ASD
    about: Quiet and absorbed in the toy, watches the animations by himself.
    age_months: 23
    sex: male
    trials: {P1: again again look, P2: again again toy, P3: toy, P4: toy, P5: smile, P6: toy, P7: again look, P8: again toy, P9: look, P10: again toy, P11: again hand, P12: look, P13: look, P14: look, P15: toy, P16: look}
  - label: ASD
    about: Upset when her parent goes and follows, but makes little contact otherwise.
    age_months: 20
    sex: female
    trials: {P1: again look, P2: again again toy, P3: toy, P4: toy, P5: toy, P6: smile, P7: again toy, P8: look, P9: again look, P10: again toy, P11: again toy, P12: look, P13: look, P14: toy, P15: look cry chase, P16: cry chase}
  - label: TD
    about: Wary of the doctor until the tickling, shows everything to her parent.
    age_months: 19
    sex: female
    trials: {P1: look smile, P2: again look, P3: look, P4: toy, P5: look smile, P6: look smile, P7: look point adult, P8: look adult, P9: look point, P10: again look, P11: hand look, P12: look point adult, P13: look adult, P14: look point adult, P15: look cry chase, P16: look cry chase}
  - label: TD
    about: Very young, shares mostly by looking back and has only begun to point.
    age_months: 15
    sex: male
    trials: {P1: look, P2: look, P3: look smile, P4: look, P5: look smile, P6: look smile, P7: look adult, P8: again toy, P9: look point adult, P10: again look, P11: hand again look, P12: look adult, P13: look point adult, P14: look smile adult, P15: look cry, P16: look chase}
  - label: ASD
    about: Labels pictures aloud to himself without pointing or turning to anyone.
    age_months: 29
    sex: male
    trials: {P1: again again look, P2: again again toy, P3: toy, P4: toy, P5: smile, P6: smile, P7: look speak, P8: look speak, P9: look speak, P10: again look, P11: again hand, P12: look, P13: look speak, P14: look speak, P15: toy, P16: toy}
  - label: TD
    about: Engrossed in the toy for the first few minutes, then fully engaged.
    age_months: 24
    sex: male
    trials: {P1: again look smile, P2: look, P3: toy, P4: look smile, P5: look smile, P6: look smile speak, P7: look point, P8: look point adult, P9: look point speak, P10: look adult, P11: look adult, P12: look adult, P13: look point speak adult, P14: look point adult, P15: look, P16: look chase}
  - label: ASD
    about: Passive and placid, with slow looks at things and almost none at people.
    age_months: 17
    sex: female
    trials: {P1: again again toy, P2: again again toy, P3: toy, P4: look, P5: toy, P6: toy, P7: again look, P8: again toy, P9: again toy, P10: again toy, P11: again hand, P12: look, P13: toy, P14: look, P15: look, P16: toy}
  - label: ASD
    about: Restless, leaves the camera's view twice, and enjoys tickling without looking.
    age_months: 26
    sex: male
    trials: {P1: again again toy, P2: again again look, P3: toy, P4: hidden, P5: smile, P6: toy, P7: again toy, P8: again look, P9: hidden, P10: again toy, P11: again toy, P12: look, P13: look smile, P14: look, P15: toy, P16: look chase}
  - label: TD
    about: Lively and sociable, ducks out of view twice.
    age_months: 21
    sex: male
    trials: {P1: look, P2: look smile, P3: look smile, P4: hidden, P5: look smile, P6: look smile, P7: look point adult, P8: again toy, P9: look point, P10: hidden, P11: hand look adult, P12: look point adult, P13: look point speak, P14: look, P15: look chase, P16: look chase}
  - label: TD
    about: Serious with the stranger, careful and accurate, calls out to her parent.
    age_months: 30
    sex: female
    trials: {P1: look speak, P2: look, P3: look, P4: look, P5: look smile, P6: look smile speak, P7: look point speak adult, P8: look point, P9: look point adult, P10: look point, P11: look point adult, P12: look speak adult, P13: look, P14: look point speak adult, P15: look speak, P16: look speak}
  - label: ASD
    about: Has one warm game with his parent, but no joint attention and little response to name.
    age_months: 21
    sex: male
    trials: {P1: again again look, P2: again again toy, P3: toy, P4: toy, P5: smile, P6: look smile, P7: again toy, P8: again look, P9: again look, P10: again toy, P11: again hand, P12: look, P13: look, P14: look, P15: toy, P16: look chase}
  - label: TD
    about: Cheerful, not much interested in the wall pictures but eager to share the animations.
    age_months: 18
    sex: female
    trials: {P1: look, P2: look, P3: look smile, P4: look smile, P5: look smile, P6: look smile, P7: again look, P8: again toy, P9: look point adult, P10: look, P11: hand look, P12: look point adult, P13: look adult, P14: look point smile adult, P15: look, P16: look cry chase}
  - label: ASD
    about: Points once at a favourite picture without looking at anyone, and ignores social bids.
    age_months: 27
    sex: female
    trials: {P1: again again toy, P2: again again look, P3: toy, P4: toy, P5: smile, P6: toy, P7: look, P8: again look, P9: look point, P10: again toy, P11: again hand, P12: look, P13: look, P14: look speak, P15: toy, P16: look}
  - label: ASD
    about: Irritable when approached, calms down in front of the animations.
    age_months: 19
    sex: male
    trials: {P1: again again toy, P2: again again toy, P3: toy, P4: toy, P5: cry, P6: look, P7: again toy, P8: again toy, P9: again look, P10: again toy, P11: again toy, P12: look, P13: look, P14: look, P15: cry, P16: cry}
  - label: TD
    about: Needs a second call from both adults, then smiles, points and checks back readily.
    age_months: 26
    sex: male
    trials: {P1: again look speak, P2: again look smile, P3: look smile, P4: look smile, P5: look smile, P6: look smile, P7: look point adult, P8: look point, P9: again look point speak, P10: look adult, P11: look, P12: look point adult, P13: look point speak adult, P14: look adult, P15: look, P16: look chase}
  - label: ASD
    about: Finds the clock at a second prompt, but does not answer, smile back or share.
    age_months: 30
    sex: male
    trials: {P1: again again look, P2: again again toy, P3: toy, P4: toy, P5: look, P6: smile, P7: look, P8: again toy, P9: look, P10: again look, P11: again hand look, P12: look, P13: look, P14: toy, P15: toy, P16: toy}
  - label: TD
    about: Clingy, frightened by the doctor's tickling, but communicates well by gaze and pointing.
    age_months: 16
    sex: female
    trials: {P1: look smile, P2: look, P3: look smile, P4: look, P5: look cry, P6: look smile, P7: look point adult, P8: look adult, P9: look point, P10: again toy, P11: hand look adult, P12: look adult, P13: look point adult, P14: look adult, P15: look cry chase, P16: hidden}
  - label: TD
    about: Starts brightly and tires towards the end.
    age_months: 23
    sex: female
    trials: {P1: look, P2: look smile, P3: look smile, P4: look smile, P5: look smile speak, P6: look smile, P7: look point speak adult, P8: look point adult, P9: look point, P10: again toy, P11: again look, P12: look point adult, P13: look adult, P14: toy, P15: look cry, P16: look cry chase}
  - label: ASD
    about: Very young, alert to the sounds of the animations but not to voices.
    age_months: 16
    sex: male
    trials: {P1: again again toy, P2: again again toy, P3: toy, P4: toy, P5: smile, P6: toy, P7: again toy, P8: again toy, P9: again look, P10: hidden, P11: again toy, P12: look, P13: look, P14: look smile, P15: toy, P16: look}
  - label: ASD
    about: Turns once to her parent's first call and follows her parent out, with no smiling at people or sharing.
    age_months: 24
    sex: female
    trials: {P1: look, P2: again again toy, P3: toy, P4: toy, P5: smile, P6: toy, P7: again toy, P8: again look, P9: again toy, P10: again toy, P11: again hand, P12: look, P13: toy, P14: look, P15: toy, P16: look chase}
  - label: TD
    about: Easy-going, loses himself in the car animation and is relaxed about the separation.
    age_months: 20
    sex: male
    trials: {P1: look, P2: again look, P3: look smile, P4: toy, P5: look smile, P6: look smile, P7: look point, P8: look adult, P9: look point adult, P10: look, P11: hand look, P12: look point adult, P13: look, P14: look smile adult, P15: look, P16: look}
  - label: ASD
    about: Vocalises to himself, gives the doctor one flat glance, and looks at pictures only when pressed.
    age_months: 25
    sex: male
    trials: {P1: again again speak, P2: again again look, P3: look, P4: toy, P5: toy, P6: smile, P7: again look, P8: again look, P9: again toy, P10: again look, P11: again toy, P12: toy, P13: look speak, P14: look, P15: look, P16: toy}
  - label: TD
    about: Ignores the doctor's call and greeting out of shyness, then warms up and chatters.
    age_months: 27
    sex: male
    trials: {P1: look smile, P2: again again look, P3: toy, P4: look smile, P5: look smile, P6: look smile speak, P7: look point adult, P8: again look point, P9: look point speak adult, P10: look point, P11: look point speak, P12: look point speak adult, P13: look adult, P14: look point adult, P15: look speak chase, P16: look chase}
