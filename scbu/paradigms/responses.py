"""Which of a trial's events are responses, by its paradigm's rules."""

from scbu.records import ADULTS, Event, Protocol, Response, ResponseRule


class Scene:
    """One trial's window, with the events that touch it."""

    def __init__(self, window: Event, events: list[Event], protocol: Protocol) -> None:
        self.window, self.events, self.protocol = window, events, protocol
        instruction = protocol.instructions[window.target]
        self.paradigm = protocol.paradigms[instruction.paradigm]
        self.prompts = sorted({event.start for event in events if event.behavior == "prompt"})
        self.cue = self.prompts[0] if self.prompts else window.start
        self._stimulus = instruction.target
        self._aliases = {"adult": ADULTS, "stimulus": (instruction.target,), "none": ("",)}
        self._looks = [event for event in events if (event.actor, event.behavior) == ("child", "look")]

    def response_to(self, event: Event) -> Response | None:
        """The response that an event amounts to. What began before the first prompt is none."""
        if self._began_earlier(event) or not (rule := self._rule_for(event)):
            return None
        # An unknown target is the user's free text, and must not reach the script.
        target = self.protocol.targets.get(event.target, "something")
        return Response(
            behavior=event.behavior,
            target=event.target,
            start=event.start,
            end=event.end,
            latency=round(event.start - self.cue, 3),
            duration=round(event.end - event.start, 3),
            level=rule.level,
            description=rule.says.replace("{target}", target),
        )

    def was_under_way(self, event: Event) -> bool:
        """Whether an event would be the social act, had it not begun before the first prompt."""
        if not self._began_earlier(event) or event.end <= self.cue:
            return False
        rule = self._rule_for(event)
        return rule is not None and rule.level == "full"

    def _began_earlier(self, event: Event) -> bool:
        return event.start < max(self.cue, self.window.start) or event.detail == "held"

    def _rule_for(self, event: Event) -> ResponseRule | None:
        if event.actor != "child":
            return None
        return next((rule for rule in self.paradigm.responses if self._meets(event, rule)), None)

    def _meets(self, event: Event, rule: ResponseRule) -> bool:
        if event.behavior != rule.behavior or rule.detail not in (None, event.detail):
            return False
        if rule.at and not any(event.target in self._aliases.get(name, (name,)) for name in rule.at):
            return False
        if rule.first_prompt and len(self.prompts) > 1 and event.start >= self.prompts[1]:
            return False
        if rule.facing_adult and not self._faces_adult(event):
            return False
        return rule.after_stimulus is None or any(
            look.target == self._stimulus
            and look.detail != "rough"
            and look.start < event.start <= look.end + rule.after_stimulus
            for look in self._looks
        )

    def _faces_adult(self, event: Event) -> bool:
        return event.target in ADULTS or any(
            look.target in ADULTS and look.start <= event.end and event.start <= look.end for look in self._looks
        )
