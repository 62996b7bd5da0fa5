"""The model chooses an action for a goal. Your code decides whether to run it."""

from pydantic import Field

from docshelf.assistant import Action, Result, next_action, next_action_prompt

TASKS = ["water the plants"]


class AddTask(Action):
    """Add a task to the to-do list."""

    task: str = Field(description="A few words, starting with a verb")

    def run(self) -> Result:
        TASKS.append(self.task)
        return Result(f"Added: {self.task}")


class FinishTask(Action):
    """Take a finished task off the to-do list."""

    task: str = Field(description="Exactly as the list has it")

    def run(self) -> Result:
        if self.task not in TASKS:
            return Result(error=f"The list has no task {self.task!r}")
        TASKS.remove(self.task)
        return Result(f"Finished: {self.task}")


ACTIONS = [AddTask, FinishTask]
print(next_action_prompt("Remember the milk.", ACTIONS), end="\n\n")
for wish in ["Remember the milk.", "The plants have had their water."]:
    action = next_action(f"{wish} The list is: {TASKS}", ACTIONS)
    print(f"{action!r} -> {action.run()}")
print(TASKS)
