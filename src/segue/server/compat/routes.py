"""The routers that the application includes."""

from segue.server.compat import instant_mix, scrobbles

routers = [instant_mix.router, scrobbles.router]
