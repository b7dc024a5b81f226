"""Lists and downloads rpms through dnf's API, with a private state and without root.

The arguments are TASK SUBJECT STATE_FOLDER REPOS_FOLDER HOST. The last is empty if the host's own
repositories are not wanted. Results go into the working directory.

    list PATTERN        writes listing.json from the lists at hand
    refresh PATTERN     the same, after bringing the lists up to date
    download IDENTITY   leaves the rpm, once its signature has been checked

Exits 2 for a fault of the .repo files and 3 for any other, with a message.
"""

import fnmatch
import glob
import hashlib
import json
import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
from typing import Any, Dict, List

import dnf  # type: ignore


class Fault(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class SkippedRepos(logging.Handler):
    """dnf only warns about a repository that it cannot parse, and would go on without it."""

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if isinstance(record.msg, Exception) or "skipping" in message or "than once" in message:
            raise Fault(2, "dnf cannot read a repository's definition: " + message)


class DownloadFailures(dnf.callback.DownloadProgress):  # type: ignore
    """dnf's own error says that every mirror failed, and not why."""

    last = ""

    def end(self, payload: Any, status: int, message: str) -> None:
        if status == dnf.callback.STATUS_MIRROR:
            self.last = message


def open_repositories(state: str, folder: str, host: bool, refresh: bool) -> Any:
    base = dnf.Base()
    conf = base.conf
    conf.read()
    conf.releasever = conf.releasever or "$releasever"  # A host without rpms has none.
    conf.substitutions.update_from_etc("/")
    conf.cachedir = conf.persistdir = conf.logdir = state
    own_folders = [glob.escape(folder)] if folder else []  # dnf takes each for a pattern.
    conf.reposdir = (list(conf.reposdir) if host else []) + own_folders
    conf.disable_excludes = ["all"]  # A host often excludes kernel* to hold its kernel back.
    if host:
        # Plugins supply the subscription. Those left out write outside, or hide versions.
        base.init_plugins(["generate_completion_cache", "local", "versionlock"])
        base.pre_configure_plugins()
    else:
        conf.config_file_path = os.devnull  # dnf.conf may define repositories too.
    watch = SkippedRepos(logging.WARNING)
    logging.getLogger("dnf").addHandler(watch)
    base.read_all_repos()
    logging.getLogger("dnf").removeHandler(watch)
    base.configure_plugins()
    if not list(base.repos.iter_enabled()):
        raise Fault(2, "dnf has no enabled repository\nfix: name some with --repos, or with "
                       "'repos' in a matrix file")
    for repo in base.repos.iter_enabled():
        repo.skip_if_unavailable = False
        repo.metadata_expire = 0 if refresh else -1
    try:
        base.fill_sack(load_system_repo=False)
    except dnf.exceptions.RepoError as error:
        urls = [url or "" for repo in base.repos.iter_enabled()
                for url in list(repo.baseurl) + [repo.mirrorlist, repo.metalink]]
        unset = sorted({name for url in urls
                        for name in re.findall(r"\$\{?(\w+)", url.rpartition("@")[2])})
        raise Fault(3, "dnf cannot read its repositories: {}".format(error) + "".join(
            "\nfix: this host has no ${0}; write its value in the .repo file, or set "
            "DNF_VAR_{0}".format(name) for name in unset))
    return base


def identity(package: Any) -> str:
    """Its checksum, and a digest of its name and keys, so that a change of those checks it anew."""
    digest = hashlib.sha256(str(package).encode())
    for url in package.repo.gpgkey:
        if url.startswith("file://") and os.path.isfile(url[len("file://"):]):
            with open(url[len("file://"):], "rb") as key:
                digest.update(key.read())
        else:
            digest.update(url.encode())
    return "{} {}".format(package.returnIdSum()[1], digest.hexdigest())


def companions(package: Any, available: Any) -> List[Any]:
    """The dependencies that hold a part of the tree: SUSE's kernel-devel, or DOCA's -source.

    For one that no repository has, the list holds the requirement's text.
    """
    names = "*-source" if package.name.endswith("-dkms") else "kernel*-devel"
    if not package.name.startswith("kernel") and not package.name.endswith("-dkms"):
        return []
    found = []
    for need in package.requires:
        providers = available.filter(provides=need, name__glob=names)
        if not providers and fnmatch.fnmatch(str(need).split()[0], names):
            found.append(str(need))
        # DOCA requires only the version of its source, which several of its releases share.
        others = [p for p in providers if p.name != package.name]
        found += sorted(others, key=lambda p: (p.evr == package.evr, p))[-1:]
    return found


def release_of(package: Any) -> str:
    if package.name.endswith("-matched"):
        return ""
    for provided in map(str, package.provides):
        if "-uname-r = " in provided:
            return provided.split(" = ")[1]
    lead = "" if package.name == "kernel-devel" else package.name + "-"
    return "{}{}-{}.{}".format(lead, package.version, package.release, package.arch)


def listing(base: Any, pattern: str) -> Dict[str, Any]:
    available = base.sack.query().filter(arch=[base.conf.substitutions["arch"], "noarch"])
    query = dnf.subject.Subject(pattern).get_best_query(
        base.sack, with_provides=False, with_filenames=False)
    matches = list(query.filter(pkg=available))
    # Of two repositories with the same version, the one that dnf prefers comes first.
    packages = sorted(matches, key=lambda p: (p.repo.priority, p.repo.cost, p.reponame))
    entries = []
    for package in packages:  # The list grows by each companion.
        needed = companions(package, available)
        packages += [p for p in needed if not isinstance(p, str) and p not in packages]
        entries.append({
            "name": package.name, "version": package.evr, "handle": str(package),
            "identity": identity(package), "size": package.downloadsize,
            "matches": package in matches, "release": release_of(package),
            "companions": [str(p) for p in needed]})
    others = set() if matches else {p.name for p in available} | {
        "{}-{}-{}".format(p.name, p.version, p.release)
        for p in available if pattern.startswith(p.name + "-")}
    return {"entries": entries, "other_names": sorted(others)}


def run(*words: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(words, universal_newlines=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def check_signature(base: Any, package: Any, path: str) -> None:
    """dnf checks a signature only when it installs, and not at all with gpgcheck=0."""
    check = ("--checksig", "--verbose", "--define=_pkgverify_level all",
             "--define=_pkgverify_flags 0", path)
    trouble = ""  # A key that is of no use matters only if no other key will do.
    with tempfile.TemporaryDirectory() as keys:
        for url in package.repo.gpgkey:
            try:
                with base.urlopen(url, package.repo) as key:
                    if run("rpmkeys", "--dbpath", keys, "--import", key.name).returncode != 0:
                        trouble = "rpm cannot import the key " + url
            except OSError as error:
                trouble = "the key in gpgkey= cannot be read: {}".format(error)
        verdict = run("rpmkeys", "--dbpath", keys, *check)
    # A key that the host's rpm already trusts will do as well.
    if verdict.returncode == 0 or run("rpmkeys", *check).returncode == 0:
        return
    if "NOKEY" in verdict.stdout and trouble:
        raise Fault(3, "{} cannot be checked: {}".format(package, trouble))
    if "NOKEY" in verdict.stdout:
        cause = "it is signed by a key that '{}' does not name in gpgkey=".format(package.reponame)
    else:
        cause = "its signature is wrong" if "BAD" in verdict.stdout else "it is not signed"
    details = verdict.stdout.partition(path + ":\n")[2]
    raise Fault(3, "{} is refused: {}\n{}".format(package, cause, details))


def check_version(package: Any, path: str) -> None:
    """The list is not signed, so the name and the version count only if the rpm bears them out."""
    held = run("rpm", "-qp", "--nosignature", "--qf", "%{NAME}-%{VERSION}-%{RELEASE}.%{ARCH}", path)
    listed = "{0.name}-{0.version}-{0.release}.{0.arch}".format(package)
    if listed not in held.stdout.splitlines():
        raise Fault(3, "{} is refused: its file holds {}".format(package, held.stdout))


def download(base: Any, wanted: str) -> None:
    checksum = wanted.split()[0]
    for package in base.sack.query():
        if package.returnIdSum()[1] == checksum and identity(package) == wanted:
            break
    else:
        raise Fault(3, "a package has left its repository since it was listed\nfix: try again")
    path = os.path.abspath("package.rpm")
    package.repo.pkgdir = tempfile.mkdtemp()
    failures = DownloadFailures()
    try:
        base.download_packages([package], failures)
    except dnf.exceptions.Error as error:
        raise Fault(3, "dnf cannot download {}: {}".format(package, failures.last or error))
    shutil.copyfile(package.localPkg(), path)  # dnf leaves a local repository's file where it is.
    check_signature(base, package, path)
    check_version(package, path)


def main(task: str, subject: str, state: str, folder: str, host: str) -> None:
    base = open_repositories(state, folder, bool(host), task == "refresh")
    if task == "download":
        download(base, subject)
    else:
        with open("listing.json", "w") as output:
            json.dump(listing(base, subject), output)


try:
    main(*sys.argv[1:])
except Fault as fault:
    print(fault, file=sys.stderr)
    sys.exit(fault.status)
except (dnf.exceptions.Error, OSError) as problem:
    print("dnf cannot read its repositories:", problem, file=sys.stderr)
    sys.exit(3)
