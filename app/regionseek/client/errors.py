"""An error reply as the `Problem` that the service raised, with its `code`."""

import httpx

from regionseek.errors import Conflict, Invalid, NotFound, Problem, TooLarge, Unavailable


class Denied(Problem):
    """The key is missing or wrong, or may not do this."""

    code = "denied"


class Unreachable(Unavailable):
    """No answer came, or none in time."""

    code = "unreachable"


class ServerFault(Problem):
    """The service failed, or what answered is not the service."""

    code = "server_fault"


KINDS: dict[int, type[Problem]] = {
    **dict.fromkeys((401, 403), Denied),
    404: NotFound,
    409: Conflict,
    413: TooLarge,
    **dict.fromkeys((429, 502, 503, 504, 507), Unavailable),
}


def problem_in(reply: httpx.Response) -> Problem:
    kind = KINDS.get(reply.status_code, Invalid if reply.is_client_error else ServerFault)
    try:
        body = reply.json()
        problem = kind(body["detail"])
        problem.code = body["code"]
    except (ValueError, LookupError, TypeError):
        return kind(foreign(reply))
    return problem


def foreign(reply: httpx.Response) -> str:
    """What to say of a reply that a proxy, or some other service, wrote."""
    moved = f" It points to {reply.headers['location']}." if reply.has_redirect_location else ""
    return (
        f"{address(reply.url)} answered {reply.status_code} {reply.reason_phrase}, unlike regionseek."
        f"{moved} Check the URL, and any proxy."
    )


def address(url: httpx.URL) -> str:
    return str(url.copy_with(userinfo=b"", query=None)).rstrip("/")
