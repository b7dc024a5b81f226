"""usage: spoil.py IN OUT EDIT ARGUMENT...

Copies a 64-bit little-endian module with one edit, which is a method of Module. Binutils would
refuse or repair most of these edits.
"""
import codecs
import pathlib
import struct
import sys

HEADER = {"type": (16, "H"), "machine": (18, "H"), "table": (40, "Q"), "count": (60, "H"),
          "names": (62, "H")}
SECTION = {"name": (0, "I"), "type": (4, "I"), "flags": (8, "Q"), "address": (16, "Q"),
           "offset": (24, "Q"), "size": (32, "Q"), "link": (40, "I")}
SYMBOL = {"name": (0, "I"), "info": (4, "B"), "section": (6, "H")}


class Module:
    def __init__(self, content):
        self.data = bytearray(content)

    def get(self, base, field):
        return struct.unpack_from("<" + field[1], self.data, base + field[0])[0]

    def put(self, base, field, value):
        """The value is a number, or with a leading + what to add."""
        number = int(value, 0) + (self.get(base, field) if value.startswith("+") else 0)
        struct.pack_into("<" + field[1], self.data, base + field[0], number)

    def find(self, entries, strings, name):
        """The entry that has this name. Section headers and symbols both begin with their name."""
        start = self.get(strings, SECTION["offset"])
        text = name.encode() + b"\0"
        return next(entry for entry in entries
                    if self.data.startswith(text, start + self.get(entry, SYMBOL["name"])))

    def section_header(self, name):
        table = self.get(0, HEADER["table"])
        headers = range(table, table + 64 * self.get(0, HEADER["count"]), 64)
        return self.find(headers, headers[self.get(0, HEADER["names"])], name)

    def extent(self, name):
        header = self.section_header(name)
        start = self.get(header, SECTION["offset"])
        return start, start + self.get(header, SECTION["size"])

    def header(self, field, value):
        self.put(0, HEADER[field], value)

    def section(self, name, field, value):
        self.put(self.section_header(name), SECTION[field], value)

    def share_name(self, name, other):
        """Gives a section the name of another."""
        self.section(name, "name", str(self.get(self.section_header(other), SECTION["name"])))

    def copy_section(self, name, other):
        """Turns a section into a second one like another."""
        start, source = self.section_header(name), self.section_header(other)
        self.data[start:start + 64] = self.data[source:source + 64]

    def symbol(self, name, field, value):
        entry = self.find(range(*self.extent(".symtab"), 24), self.section_header(".strtab"), name)
        self.put(entry, SYMBOL[field], value)

    def relocation(self, name, kind):
        """Sets the type of the section's first relocation."""
        self.put(self.extent(".rela" + name)[0], (8, "I"), kind)

    def fill(self, name):
        """Makes the section's first byte a one."""
        self.data[self.extent(name)[0]] = 1

    def modinfo(self, key, value):
        """Sets an entry of .modinfo. The description makes room for it."""
        start, end = self.extent(".modinfo")
        dropped = (b"description=", key.encode() + b"=")
        entries = [entry for entry in self.data[start:end].split(b"\0")
                   if entry and not entry.startswith(dropped)]
        text = b"\0".join(entries + [f"{key}={value}".encode()])
        assert len(text) < end - start
        self.data[start:end] = text.ljust(end - start, b"\0")

    def rename(self, name):
        """Renames the module, in .modinfo and in its struct module."""
        self.modinfo("name", name)
        struct.pack_into("56s", self.data, self.extent(".gnu.linkonce.this_module")[0] + 24,
                         name.encode())

    def replace(self, *texts):
        """Replaces some bytes by as many others, wherever they are. Both take \\xHH."""
        old, new = (codecs.decode(text, "unicode_escape").encode("latin-1") for text in texts)
        assert old in self.data and len(old) == len(new), texts
        self.data = self.data.replace(old, new)

    def from_end(self, distance, value):
        """Sets the byte that lies so far before the file's end."""
        self.data[-int(distance)] = int(value, 0)


if __name__ == "__main__":
    module = Module(pathlib.Path(sys.argv[1]).read_bytes())
    getattr(module, sys.argv[3])(*sys.argv[4:])
    pathlib.Path(sys.argv[2]).write_bytes(module.data)
