"""A real Slurm of one node, on loopback."""

import contextlib
import os
import secrets
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.harness import eventually

# Slurm listens on the address of its host name, so its programs are told that that is localhost.
AS_LOCALHOST = ["unshare", "--uts", "sh", "-c", 'hostname localhost && exec "$@"', "-"]

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={folder}/munge.socket
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8
PartitionName=test Nodes=localhost Default=YES State=UP
"""


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextlib.contextmanager
def one_node_slurm():
    """Gives the environment in which Slurm's commands reach it."""
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as daemons:
        folder = Path(name)
        ports = {"controller_port": free_port(), "node_port": free_port()}
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder, **ports))
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (folder / "key").write_bytes(secrets.token_bytes(64))
        (folder / "key").chmod(0o600)
        env = {"SLURM_CONF": str(folder / "slurm.conf")}

        def start(*command):
            log = daemons.enter_context((folder / f"{command[0]}.log").open("w"))
            process = subprocess.Popen(
                [*AS_LOCALHOST, *command], env=os.environ | env, stdout=log, stderr=log
            )
            daemons.callback(process.wait)
            daemons.callback(process.kill)

        def is_idle():
            state = subprocess.run(["sinfo", "-ho%T"], env=os.environ | env, capture_output=True)
            return state.stdout.strip() == b"idle"

        own_files = {
            "key-file": "key",
            "socket": "munge.socket",
            "pid-file": "pid",
            "seed-file": "s",
        }
        start("munged", "-F", "--force", *(f"--{k}={folder / v}" for k, v in own_files.items()))
        eventually((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "localhost")
        try:
            eventually(is_idle)
            yield env
        finally:
            print(*(log.read_text()[-2000:] for log in folder.glob("*.log")), sep="\n")
