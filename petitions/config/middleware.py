"""What browsers and proxies need to be told about a response."""

from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import Any
from wsgiref.util import FileWrapper

from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin


class ResponseHeadersMiddleware(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: Any) -> Any:
        # Keeps petitions out of a shared computer's cache, and off its Back button after signing out.
        response.headers.setdefault("Cache-Control", "no-store")
        # In HTTP/1.0, nginx's default towards us, a stream that breaks off looks complete. So finish it first.
        old_protocol = request.META.get("SERVER_PROTOCOL") == "HTTP/1.0"
        if old_protocol and response.streaming and "Content-Length" not in response:
            with ExitStack() as on_error:
                content = on_error.enter_context(TemporaryFile())
                content.writelines(response.streaming_content)
                on_error.pop_all()
            response["Content-Length"] = content.tell()
            content.seek(0)
            response.streaming_content = FileWrapper(content)
        return response
