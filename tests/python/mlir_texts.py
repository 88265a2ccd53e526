"""Small TOSA graphs as MLIR's text."""

INT = "tensor<4xi32>"


def function(body, arguments=f"%x: {INT}", results=INT, name="main"):
    return f"func.func @{name}({arguments}) -> ({results}) {{\n{body}\n}}\n"


def constant(name, values, tensor=INT):
    return f'{name} = "tosa.const"() <{{values = dense<{values}> : {tensor}}}> : () -> {tensor}\n'


def chain(*steps, tensor="tensor<64xi32>"):
    """Each step, an operator and a constant, works on the one before. Its number locates it."""
    body, last = "", "%x"
    for number, (op, value) in enumerate(steps):
        if op == "clamp":
            bounds = f"min_val = {value[0]} : i8, max_val = {value[1]} : i8"
            body += f"%{number} = tosa.clamp {last} {{{bounds}}} : ({tensor}) -> {tensor}"
        else:
            body += constant(f"%c{number}", value, tensor)
            body += f"%{number} = tosa.{op} {last}, %c{number} : ({tensor}, {tensor}) -> {tensor}"
        body += f' loc("step{number}")\n'
        last = f"%{number}"
    return function(f"{body}return {last} : {tensor}", f"%x: {tensor}", tensor)
