"""A real PostgreSQL server on loopback, in a temporary folder."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from glob import glob
from pathlib import Path


@contextmanager
def postgres_server():
    """Gives the URL, with its password, of the database `postgres`."""
    # Debian keeps the server's programs off the PATH.
    places = os.pathsep.join([os.environ["PATH"], *glob("/usr/lib/postgresql/*/bin")])
    initdb = shutil.which("initdb", path=places)
    assert initdb, "These tests need PostgreSQL's programs. Install the package `postgresql`."
    programs, password = Path(initdb).resolve().parent, secrets.token_hex(8)
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [programs / program, "--pgdata=data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(password)
        login = ["--username=postgres", "--auth=scram-sha-256", "--pwfile=password"]
        run("initdb", *login, "--no-sync", "--encoding=UTF8", "--locale=C.UTF-8")
        settings = f"-h 127.0.0.1 -p {port} -k '' -c fsync=off"
        run("pg_ctl", "start", "--wait", "--log=log", f"--options={settings}")
        try:
            yield f"postgresql://postgres:{password}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")
