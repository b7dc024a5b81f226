"""Renders kfeat's templates with jinja2.

Its argument is a folder. It loads what request.json there names:
    {"builtin": {NAME: TEXT}, "templates": [NAME or /PATH]}
waits for the end of standard input, renders the data in data.json,
and writes the reply as JSON:
    {"outputs": [TEXT], "consulted": [PATH]}
Exits 90 if jinja2 is missing, and 91 with a message if a template is at fault.
"""

import sys

# With -c, the working directory would shadow the modules imported below.
sys.path[:] = [entry for entry in sys.path if entry]

import html  # noqa: E402
import json  # noqa: E402
import os  # noqa: E402
import re  # noqa: E402
import shlex  # noqa: E402
import traceback  # noqa: E402
from typing import Any, Dict, List, Optional, Tuple  # noqa: E402

try:
    import jinja2
except ImportError:
    sys.exit(90)


def c_comment(text: Any) -> str:
    """One line that can neither end a comment, nor open one, nor hold a trigraph."""
    # gcc warns of the control characters that change the direction of text, even in a comment.
    line = " ".join(re.sub("[\x00-\x1f\u202a-\u202e\u2066-\u2069]", " ", str(text)).split())
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", line)


def c_string(text: Any) -> str:
    """A C string literal."""
    return '"%s"' % "".join(
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else "\\%03o" % byte
        for byte in str(text).encode()
    )


def make_text(text: Any) -> str:
    """Text for the right side of a make assignment."""
    line = " ".join(str(text).splitlines()).replace("$", "$$")
    line = re.sub(r"(\\*)#", r"\1\1\\#", line)
    return line + "$()" if line.endswith("\\") else line


def cmake_string(text: Any) -> str:
    """A quoted CMake argument."""
    return '"%s"' % re.sub(r'([\\"$])', r"\\\1", str(text))


def xml_text(text: Any) -> str:
    """Text for an element or a quoted attribute of XML or HTML."""
    return html.escape(re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", str(text)))


def script_json(value: Any) -> str:
    """JSON that cannot end the script element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


class Loader(jinja2.BaseLoader):
    """Finds a template by its path, beside the user's templates, or among the built-in ones."""

    def __init__(self, builtin: Dict[str, str]) -> None:
        self.builtin = builtin
        self.folder = ""
        self.consulted: List[str] = []

    def get_source(self, environment: Any, template: str) -> Tuple[str, Optional[str], None]:
        path = os.path.join(self.folder, template)
        if os.path.isabs(path):
            self.consulted.append(path)
            if os.path.isfile(path):
                with open(path, encoding="utf-8-sig") as file:
                    return file.read(), path, None
        name = template[len("kfeat/"):]
        if template.startswith("kfeat/") and name in self.builtin:
            return self.builtin[name], None, None
        raise jinja2.TemplateNotFound(template, "there is no template " + template)


def place_of(error: Exception, template: str, consulted: List[str]) -> str:
    """The file and line of the template in which rendering failed."""
    if isinstance(error, jinja2.TemplateSyntaxError):
        return "%s:%d" % (error.filename or template, error.lineno)
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename in consulted:
            return "%s:%s" % (frame.filename, frame.lineno)
    return template + ":1"


def read_json(name: str) -> Any:
    with open(os.path.join(sys.argv[1], name), encoding="utf-8") as file:
        return json.load(file)


def main() -> int:
    request = read_json("request.json")
    loader = Loader(request["builtin"])
    environment = jinja2.Environment(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        cache_size=0,
    )
    environment.filters.update(
        c_comment=c_comment,
        c_string=c_string,
        make=make_text,
        cmake=cmake_string,
        xml=xml_text,
        script_json=script_json,
        shell=lambda text: shlex.quote(str(text)),
    )
    ready = {name: environment.get_template(name)
             for name in request["templates"] if not os.path.isabs(name)}
    sys.stdin.buffer.read()
    data = read_json("data.json")
    outputs = []
    for template in request["templates"]:
        loader.folder = os.path.dirname(template) if os.path.isabs(template) else ""
        try:
            outputs.append((ready.get(template) or environment.get_template(template)).render(data))
        except Exception as error:  # a template is code, and may raise anything
            message = getattr(error, "message", None) or str(error)
            sys.stderr.write("%s: %s\n" % (place_of(error, template, loader.consulted), message))
            return 91
    json.dump({"outputs": outputs, "consulted": loader.consulted}, sys.stdout)
    return 0


if __name__ == "__main__":
    sys.exit(main())
