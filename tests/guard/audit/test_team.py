"""Logs from several machines, as one."""

import csv
import json

import pytest

from guard.audit.source import source_of
from guard.common.checkouts import Checkouts
from tests.guard.changes.talk import user


def record(number, name, decision="deny", **fields):
    about = {"user": name, "host": "laptop", "repository": "example.com/team/app", "project": f"/home/{name}/app"}
    return {"id": f"{number:010}", "time": f"2026-03-01T10:00:0{number}Z", "decision": decision, **about, **fields}


def write_log(project, name, records, encoding="utf-8", line_end="\n"):
    return project.write(f"../logs/{name}", "".join(json.dumps(item) + line_end for item in records).encode(encoding))


def test_a_record_names_its_user_host_and_repository(project):
    project.sh("git remote add origin https://me:hunter2@example.com/team/app.git")
    project.edit("docs/guide.md", variables={"LOGNAME": "first"})
    (logged,) = project.log()
    assert (logged["user"], logged["repository"]) == ("first", "example.com/team/app")
    assert logged["host"] == project.sh("uname -n").strip()


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:team/app.git",
        "ssh://git@example.com:2222/team/app",
        "https://token@example.com/team/app/",
        "https://me:a/b@c@example.com/team/app.git?key=x",
    ],
)
def test_all_clones_name_the_same_repository(project, url):
    project.sh(f"git remote add fork /elsewhere; git remote add origin '{url}'")
    assert source_of(Checkouts(str(project.root)))["repository"] == "example.com/team/app"


def test_logs_are_merged_by_time_and_each_record_counts_once(project):
    first = [record(1, "first"), record(3, "first", "undo")]
    write_log(project, "first.jsonl", first)
    write_log(project, "again/first.jsonl", first[1:])
    write_log(project, "second.jsonl", [record(2, "second"), record(4, "second", "pause")], "utf-8-sig", "\r\n")
    assert [item["id"][-1] for item in project.log("--from", "../logs")] == ["1", "2", "3", "4"]
    assert "second@laptop  example.com/team/app" in user(project, "log", "--from", "../logs/second.jsonl").text
    assert (
        "first@laptop  example.com/team/app  1 deny, 1 undo" in user(project, "log", "--from=../logs", "--stats").text
    )
    rows = csv.DictReader(user(project, "log", "--from", "../logs", "--csv").text.splitlines())
    assert [row["user"] for row in rows] == ["first", "second"] * 2


@pytest.mark.parametrize("damage", [{"targets": None}, {"session": 7}, {"writes": ["x"]}, {"time": "noon"}])
def test_a_line_that_another_tool_mangled_costs_only_itself(project, damage):
    write_log(project, "a.jsonl", [record(1, "first", **damage), record(2, "first")])
    done = user(project, "report", "--from", "../logs", "--output", "../report.html")
    assert done.status == 0 and "1 record" in done.text and "1 damaged line" in done.text


def test_a_file_that_is_no_log_is_named(project):
    write_log(project, "wide.jsonl", [record(1, "first")], "utf-16")
    done = user(project, "report", "--from", "../logs", "--output", "../report.html")
    assert done.status == 2 and "wide.jsonl holds no writeguard record" in done.text and "UTF-8" in done.text
