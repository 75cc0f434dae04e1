"""From format 1, which stored doubts, causes and notes as sentences alone, to format 2, which gives each a code."""

from fnmatch import fnmatchcase

# The wording is that of 0.1.0, and must not follow later changes to the sentences.
_FORMAT_1 = {
    # Doubts.
    "an event could not be placed": "unplaced",
    "the child could not be seen": "hidden",
    "the trial ended before its response window": "cut_short",
    "the child had done it before the prompt": "before_prompt",
    "the target of a * is not known": "unknown_target",
    "'* was not coded": "not_coded",
    "'* could not be measured": "unmeasured",
    # Causes.
    "At * months the child is outside this protocol's ages*": "age_out_of_range",
    "The child has a known hearing loss*": "hearing_loss",
    "The child has a known vision loss*": "vision_loss",
    "The trials were made out from speech*": "trials_proposed",
    "Some trials hold codes that could not be placed*": "unplaced",
    "Too little was observed*": "too_little_observed",
    "The picture is mixed*": "mixed_picture",
    "Under two thirds of the panel agreed*": "panel_split",
    "The panel leans to *, but the rubric clearly reads*": "rubric_disagrees",
    "The panel leans to *, but a small model's vote needs*": "small_model",
    "Every member of the panel failed its check*": "members_failed_check",
    "The decider says *": "decider_disagrees",
    "The result did not hold when the panel sat again*": "unstable",
    # Notes.
    "SIMULATED: *": "simulated",
    "Codes that could not be placed*": "unplaced",
    "The child's age was not given*": "age_unknown",
    "Not coded, so not observed*": "not_coded",
    "The events hold no * by the child*": "coverage_assumed",
    "The panel was shown *": "examples_shown",
    "Looks could not be measured toward*": "direction_unknown",
    "Some head turns have no known target*": "direction_unknown",
    "Eye contact *": "eye_contact_estimated",
    "Valence and arousal are *": "valence_estimated",
    "For * s the tracked face was away*": "other_face",
    "Not understood, *": "not_understood",
    "The trial at * is left out*": "left_out",
    "The instruction at * is left out*": "left_out",
    "At * the script names the *": "stimulus_renamed",
    "The recording's offset in ELAN*": "offset_added",
    "Boundaries that have no time in the file*": "times_interpolated",
    "By its sound, video *": "videos_aligned",
    "Video * is as long as the first*": "alignment_guessed",
    "In video *, the only person in view was taken for the child*": "child_guessed",
    "In video *, the smallest person, *": "child_guessed",
    "In video *, the child is the person *": "child_named",
    "In video *, the only person in view speaks the prompts*": "child_not_found",
    "In video *, SCBU cannot tell *": "child_not_found",
    "In video *, the sound is missing*": "sound_missing",
    "* is not linked: ELAN cannot play*": "video_not_linked",
}


def code_of_sentence(sentence: str) -> str:
    """Return the code that a `sentence` of format 1 stood for, or `other` if it was not SCBU's own."""
    return next((code for wording, code in _FORMAT_1.items() if fnmatchcase(sentence, wording)), "other")
