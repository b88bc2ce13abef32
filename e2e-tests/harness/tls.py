"""One throwaway authority and loopback certificate, for every server in a run."""

import ssl
from dataclasses import dataclass
from pathlib import Path

import trustme

from harness import LOOPBACK


@dataclass(frozen=True)
class Tls:
    authority: Path
    certificate: Path
    key: Path

    def is_served_at(self, port: int) -> bool:
        return (
            ssl.get_server_certificate((LOOPBACK, port)).strip()
            == self.certificate.read_text().strip()
        )


def issue(folder: Path) -> Tls:
    tls = Tls(folder / "ca.pem", folder / "cert.pem", folder / "key.pem")
    authority = trustme.CA()
    leaf = authority.issue_cert(LOOPBACK)
    authority.cert_pem.write_to_path(str(tls.authority))
    leaf.cert_chain_pems[0].write_to_path(str(tls.certificate))
    leaf.private_key_pem.write_to_path(str(tls.key))
    return tls
