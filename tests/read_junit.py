"""Prints what Python's XML parser finds in a JUnit report, as JSON."""

import json
import sys
from xml.etree import ElementTree

(suite,) = ElementTree.parse(sys.argv[1]).getroot()
cases = [
    {
        "name": case.get("name"),
        "tags": [child.tag for child in case],
        "text": "".join(case.itertext()),
    }
    for case in suite
]
print(json.dumps({"suite": suite.attrib, "cases": cases}))
