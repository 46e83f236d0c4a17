from spaces import Namespace


class Wiki:
    def __init__(self, http, host):
        self.http = http
        self.host = host
        self.pages = Namespace(host)

    def page(self, title):
        text = self.pages.get(title)
        if text is None:
            text = self.http.get(f"https://{self.host}/raw/{title}").text
            self.pages.put(title, text)
        return text
