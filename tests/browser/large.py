"""Prints a made-up matrix.json of 100 targets by 500 probes, in which no two targets are alike."""

import json


def result(target, probe):
    if probe % 5 == 0 and probe // 5 > target:
        return {"answer": "no", "diagnostic": "error: no feature_%d here <b>" % probe}
    declaration = {"name": "feature", "file": "include/rdma/ib_verbs.h", "line": probe + 1,
                   "origin": "kernel", "text": "int feature_%d(int on_%d);" % (probe, target)}
    return {"answer": "yes", "declarations": [declaration]}


def cell(target):
    results = {"HAVE_IB_FEATURE_%03d" % probe: result(target, probe) for probe in range(500)}
    release = "4.18.0-%d.el8.x86_64" % (200 + target)
    report = {"format": 1, "target": {"release": release, "o2ib": {"stack": "kernel"}},
              "results": results}
    return {"index": target, "name": release + "+ofed-5.8-3.0.7", "status": "ok", "report": report}


print(json.dumps({"format": 1, "plan": "large", "cells": [cell(i) for i in range(100)]}))
