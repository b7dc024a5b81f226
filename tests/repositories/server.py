"""Serves the working directory on a free local port, which it writes to ./port.

Each request's path goes to ./requests. A file NAME.cut beside a file makes the answer stop half
way, and NAME.hold makes it wait there for as long as that file exists.
"""

import http.server
import os
import time


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        with open("requests", "a") as log:
            print(self.path, file=log)
        try:
            super().do_GET()
        except ConnectionError:
            pass

    def copyfile(self, source, output):
        content = source.read()
        half = len(content) // 2
        output.write(content[:half])
        output.flush()
        while os.path.exists(source.name + ".hold"):
            time.sleep(0.05)
        if not os.path.exists(source.name + ".cut"):
            output.write(content[half:])


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
with open("port.new", "w") as port:
    print(server.server_port, file=port)
os.rename("port.new", "port")
server.serve_forever()
