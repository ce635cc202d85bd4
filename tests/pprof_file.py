"""Reads profile.proto with no help from cperf, so that tests can check what it wrote."""

import collections
import gzip
import pathlib

Mapping = collections.namedtuple("Mapping", "start limit offset path build_id")
Frame = collections.namedtuple("Frame", "function file line")
# `frames` has the innermost inlined function first.
Location = collections.namedtuple("Location", "mapping address frames")
# `functions` are those of all frames, the leaf first; `values` are by sample type.
Sample = collections.namedtuple("Sample", "locations functions values labels")


def _varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def _fields(data):
    """Each field's values by its number: integers, or bytes."""
    fields, at = collections.defaultdict(list), 0
    while at < len(data):
        key, at = _varint(data, at)
        value, at = _varint(data, at)
        if key & 7 == 2:
            value, at = data[at : at + value], at + value
        fields[key >> 3].append(value)
    return fields


def _scalars(data, *numbers):
    fields = _fields(data)
    return [fields[number][-1] if fields[number] else 0 for number in numbers]


def _repeated(values):
    for value in values:
        if isinstance(value, int):
            yield value
            continue
        at = 0
        while at < len(value):
            number, at = _varint(value, at)
            yield number


class Profile:
    def __init__(self, path):
        top = _fields(gzip.decompress(pathlib.Path(path).read_bytes()))
        self._text = text = [string.decode() for string in top[6]]
        self.types = [text[_scalars(entry, 1)[0]] for entry in top[1]]
        self.comments = [text[index] for index in _repeated(top[13])]
        self._mappings, self._functions = {}, {}
        for entry in top[3]:
            key, start, limit, offset, name, build_id = _scalars(entry, 1, 2, 3, 4, 5, 6)
            self._mappings[key] = Mapping(start, limit, offset, text[name], text[build_id])
        for entry in top[5]:
            key, name, file = _scalars(entry, 1, 2, 4)
            self._functions[key] = text[name], text[file]
        self._locations = {_scalars(entry, 1)[0]: self._location(entry) for entry in top[4]}
        self.mappings = list(self._mappings.values())
        self.samples = [self._sample(_fields(entry)) for entry in top[2]]

    def _location(self, entry):
        mapping, address = _scalars(entry, 2, 3)
        lines = [_scalars(line, 1, 2) for line in _fields(entry)[4]]
        frames = [Frame(*self._functions[function], line) for function, line in lines]
        return Location(self._mappings.get(mapping), address, frames)

    def _sample(self, fields):
        locations = [self._locations[key] for key in _repeated(fields[1])]
        functions = [frame.function for location in locations for frame in location.frames]
        values = dict(zip(self.types, _repeated(fields[2]), strict=True))
        labels = [_scalars(label, 1, 2, 3) for label in fields[3]]
        labels = {self._text[key]: self._text[text] or number for key, text, number in labels}
        return Sample(locations, functions, values, labels)

    def total(self, kind, function=None, **labels):
        """The sum over the samples that have these labels, and this function in their stack."""
        return sum(
            sample.values[kind]
            for sample in self.samples
            if labels.items() <= sample.labels.items() and function in [None, *sample.functions]
        )

    def functions(self):
        return {function for sample in self.samples for function in sample.functions}

    def iterations(self, benchmark):
        rows = [comment.split() for comment in self.comments]
        return sum(int(row[3]) for row in rows if row[:3] == ["#", "iterations", benchmark])
