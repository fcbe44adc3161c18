"""What a client shows a server, and the conversion of that for C."""

import os
from dataclasses import dataclass

from posecast import _declarations as c
from posecast._native import text
from posecast._values import File


@dataclass(frozen=True)
class Credentials:
    """The settings for TLS and tokens. A server on loopback needs none of them by default."""

    token: str = ""
    tls: bool = False
    ca_file: File = ""
    server_name: str = ""
    certificate_file: File = ""
    key_file: File = ""
    insecure: bool = False  # Allows sending the token without TLS to an address that is not loopback.


def native_credentials(given: Credentials) -> c.Credentials:
    return c.Credentials(
        token=text(given.token),
        tls=bool(given.tls),
        ca_file=text(os.fspath(given.ca_file)),
        server_name=text(given.server_name),
        certificate_file=text(os.fspath(given.certificate_file)),
        key_file=text(os.fspath(given.key_file)),
        insecure=bool(given.insecure),
    )
