"""ReAct: a model with no native tools adds up two dogs' average weights."""

import ast
import operator

from docshelf.assistant import react

POUNDS = {"border collie": 37, "scottish terrier": 20, "toy poodle": 7}
OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


def average_dog_weight(breed: str) -> str:
    """Give the average weight of a breed of dog."""
    if breed.lower() not in POUNDS:
        raise ValueError(f"The known breeds are: {', '.join(POUNDS)}")
    return f"{POUNDS[breed.lower()]} lb"


def calculate(expression: str) -> float:
    """Work out an expression of numbers, + - * / and parentheses, such as 4 * (7 - 2)."""
    return value_of(ast.parse(expression, mode="eval").body)


def value_of(node: ast.expr) -> float:
    # The expression is the model's, so it is walked, never run.
    match node:
        case ast.Constant(int(number) | float(number)):
            return number
        case ast.UnaryOp(ast.USub(), operand):
            return -value_of(operand)
        case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
            return OPERATORS[type(sign)](value_of(left), value_of(right))
    raise ValueError("Only numbers and + - * / are allowed")


run = react(
    "I have a border collie and a Scottish terrier. What do they weigh together?",
    [average_dog_weight, calculate],
)
for step in run.steps:
    print(f"{step.action}: {step.input} -> {step.observation}")
print(run.answer or "The model ran out of turns.")
