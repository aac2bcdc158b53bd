"""The code's own classes, objects and methods, and how a method or a block gets its arguments."""

from __future__ import annotations

from parsers.inline.common import containers
from parsers.inline.engine import tree
from parsers.inline.engine.library import Library
from parsers.inline.engine.values import (
    Function,
    Instance,
    Native,
    Reference,
    Unknown,
    Unordered,
    Value,
    either,
    for_each_choice,
    is_known_text,
)
from parsers.inline.ruby.messages import BLOCK, SELF, Message, send

OF_CLASS = "self."  # starts the name of a method that a class has itself
_NAME = "<name>"
_FIELDS = "<fields>"  # of a `Struct`
_DEFINED = "<defined {}>"  # a global that holds each method of that name, whatever its class


def open_class(library: Library, name: str, parent: Value) -> Value:
    constants = library.interpreter.globals.names
    if not isinstance(constants.get(name), Instance):
        constants[name] = Instance({_NAME: name}, [parent, constants["Object"]], is_class=True)
    return constants[name]


def _class_of(owner: Instance) -> Instance:
    return owner if owner.is_class else owner.parents[0]


def define(library: Library, owner: Value, name: str, function: Value) -> Value:
    everywhere = library.interpreter.globals.names
    key = _DEFINED.format(name.removeprefix(OF_CLASS))
    everywhere[key] = either([everywhere[key], function]) if key in everywhere else function
    if not isinstance(owner, Instance):
        return name
    library.interpreter.store(_class_of(owner), name, function)
    return name


def find_method(owner: Instance, name: str) -> Value:
    """None if the code has not defined it."""
    spellings = (OF_CLASS + name, name) if owner.is_class else (name, OF_CLASS + name)
    return next((found for found in map(owner.find, spellings) if not isinstance(found, Unknown)), None)


def defined_anywhere(library: Library, name: str) -> Value:
    """For a receiver whose class we do not know, or which is built in and was opened again."""
    return library.interpreter.globals.names.get(_DEFINED.format(name))


def name_of(kind: Instance) -> str:
    return str(kind.attributes.get(_NAME, ""))


def includes(owner: Instance, module: str) -> bool:
    return owner.find(f"<includes {module}>") is True


def invoke(library: Library, method: Value, owner: Value, given: Message) -> Value:
    return library.interpreter.call(method, [given.positional], {BLOCK: given.block, SELF: owner})


def instantiate(library: Library, kind: Instance, given: Message) -> Value:
    instance = Instance({}, [kind])
    if initialiser := find_method(instance, "initialize"):
        invoke(library, initialiser, instance, given)
    elif isinstance(fields := kind.find(_FIELDS), list):
        named = given.with_keywords()
        for index, field in enumerate(fields):
            instance.attributes[f"@{field}"] = named.get(index, field)
    if any(parent is not None and not isinstance(parent, Instance) for parent in kind.parents):
        # A base class from elsewhere may call any of them.
        methods = [method for name, method in kind.attributes.items() if name != "initialize"]
        library.interpreter.escape([method for method in methods if isinstance(method, Function)])
    return instance


def make_struct(library: Library, given: Message) -> Value:
    """`Struct.new` and `Data.define`. The block is the body of the new class."""
    kind = Instance({_FIELDS: given.texts()}, [library.global_name("Object")], is_class=True)
    declare_readers(library, kind, given)
    if given.block is not None:
        invoke(library, with_own_self(given.block), kind, Message(library, given.name, []))
    return kind


def set_field(library: Library, owner: Instance, field: Value, value: Value) -> Value:
    """One that is given by its position, or not known, may be any."""
    containers.store_under_any_key(library, owner.attributes, f"@{field}" if is_known_text(field) else Unknown(), value)
    return value


def make_open_struct(library: Library, given: Message) -> Value:
    kind = make_struct(library, Message(library, given.name, list(given.keywords)))
    return instantiate(library, kind, Message(library, given.name, [given.keywords]))


def with_own_self(block: Value) -> Value:
    """The block as a method, in which `self` is the receiver."""
    if not isinstance(block, Function):
        return block
    parameters = [parameter.arg for parameter in block.node.args.args]
    return Function(tree.function_of([*parameters, SELF], block.node.body), block.scope, block.defaults)


def call_inherited(library: Library, owner: Value, kind: Value, name: str, arguments: Value, block: Value) -> Value:
    """`super`, in a method of that kind."""
    given = Message(library, name, library.items_of(arguments), block)
    method = find_method(Instance({}, kind.parents), name) if isinstance(kind, Instance) else None
    return invoke(library, method, owner, given) if method else given.escape()


def declare_readers(library: Library, kind: Instance, given: Message) -> None:
    """`attr_reader` and `attr_accessor`. A getter is known by the name of its variable."""
    for name in given.texts():
        kind.attributes[f"<getter {name}>"] = True


def has_reader(owner: Instance, name: str) -> bool:
    return owner.find(f"<getter {name}>") is True


def instance_variable(library: Library, owner: Value, name: str) -> Value:
    if not isinstance(owner, Instance):
        return Unknown()
    return containers.entry(library, owner.attributes, name, None)


def as_error(library: Library, raised: Value) -> Value:
    """What `rescue` binds. Only an object of the code's own is known."""
    return raised if isinstance(raised, Instance) else Unknown("an error")


def as_method(library: Library, receiver: Value, name: str) -> Native:
    """`method(:name)`, which can be called as a block or a method is."""
    return Native(lambda arguments: send(library, receiver, name, library.items_of(arguments[0])))


def include(library: Library, owner: Instance, given: Message) -> None:
    kind = _class_of(owner)
    kind.attributes |= {f"<includes {part.name}>": True for part in given.positional if isinstance(part, Reference)}
    kind.parents += [module for module in given.positional if isinstance(module, Instance) and module is not kind]


def spoil(library: Library, container: Value) -> None:
    """Code that we cannot see has changed it."""
    if isinstance(container, dict):
        container[library.text_of(Unknown())] = Unknown()
    else:
        library.extend(container, Unordered([Unknown()]))


def spread_single(library: Library, arguments: Value) -> Value:
    """A block with several parameters takes one list apart."""
    if not isinstance(arguments, list) or len(arguments) != 1:
        return arguments
    return as_list(library, arguments[0])


def as_list(library: Library, value: Value) -> Value:
    def convert(choice: Value) -> Value:
        if isinstance(choice, Unknown):
            return Unordered([choice])
        return choice if isinstance(choice, list) else [choice]

    return for_each_choice([value], convert)


def keywords_in(library: Library, arguments: Value) -> Value:
    if not isinstance(arguments, list) or isinstance(arguments, Unordered):
        return Unknown()
    return arguments[-1] if arguments and isinstance(arguments[-1], dict | Unknown) else {}


def keyword(library: Library, table: Value, name: str, default: Value) -> Value:
    return containers.entry(library, table, name, default) if isinstance(table, dict) else Unknown()
