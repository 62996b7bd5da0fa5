"""An agent that looks a customer up and cancels their orders, over several steps."""

from docshelf.assistant import Chat, Reply

CUSTOMERS = {
    "C1": {"name": "Customer One", "orders": ["O1", "O2"]},
    "C2": {"name": "Customer Two", "orders": ["O3"]},
}
ORDERS = {
    "O1": {"product": "Kettle", "status": "processing"},
    "O2": {"product": "Toaster", "status": "shipped"},
    "O3": {"product": "Whisk", "status": "processing"},
}


def get_customer(
    customer_id: str,  # Such as C1
) -> dict:
    """Look up a customer's name and order ids."""
    return CUSTOMERS[customer_id]


def cancel_order(
    order_id: str,  # Such as O1
) -> str:
    """Cancel an order that has not been shipped."""
    order = ORDERS[order_id]
    if order["status"] == "shipped":
        raise ValueError(f"{order_id} has been shipped")  # the model is told, and carries on
    order["status"] = "cancelled"
    return f"{order_id} is cancelled"


def show(reply: Reply) -> None:
    for call in reply.tool_calls:
        print(f"{call.name}({call.arguments}) -> {call.result}")


chat = Chat(system="You work at a shop's help desk.", tools=[get_customer, cancel_order])
print(chat.toolloop("Cancel all the orders of customer C1.", trace=show))
print({order_id: order["status"] for order_id, order in ORDERS.items()})
print(f"Tokens: {chat.usage}")
