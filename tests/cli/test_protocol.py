"""The worker's end of harness/protocol.h."""

import os
import socket
import struct
import subprocess

from support import Case, build

HELLO, ENTER, READY, FINISH, DONE, FAIL, UNKNOWN = 1, 4, 5, 8, 10, 11, 999
CAN_REFUSE = 1


class Worker(Case):
    def exchange(self, *requests):
        """Returns the worker's messages as (type, body, text), and its exit status."""
        ours, theirs = socket.socketpair()
        with ours, theirs:
            for kind, body, text in requests:
                ours.sendall(struct.pack("III", kind, len(body), len(text)) + body + text)
            env = {**os.environ, "CPERF_WORKER_FD": str(theirs.fileno())}
            done = subprocess.run([build("sum.c")], env=env, pass_fds=[theirs.fileno()], timeout=60)
            theirs.close()
            answers = []
            with ours.makefile("rb") as stream:
                while header := stream.read(12):
                    kind, body, text = struct.unpack("III", header)
                    answers.append((kind, stream.read(body), stream.read(text)))
        return answers, done.returncode

    def test_only_finish_ends_a_benchmark_well(self):
        enter = (ENTER, struct.pack("I", 1), b"BenchmarkSum/n=1000")
        for requests, kinds, status in [
            ([enter, (FINISH, b"", b"")], [HELLO, READY, DONE], 0),
            ([enter, (UNKNOWN, b"body", b"text")], [HELLO, READY, FAIL], 1),
            ([(UNKNOWN, b"", b"")], [HELLO, FAIL], 1),
        ]:
            answers, code = self.exchange(*requests)
            self.assertEqual(([answer[0] for answer in answers], code), (kinds, status))
            self.assertEqual(b"request 999" in answers[-1][2], status == 1)
            (capabilities,) = struct.unpack_from("I", answers[0][1], 20)
            self.assertTrue(capabilities & CAN_REFUSE)
