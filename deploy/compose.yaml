# Segue beside Navidrome. docs/service.md has the steps.
name: music

services:
  navidrome:
    image: deluan/navidrome:latest
    restart: unless-stopped
    ports:
      - "4533:4533"
    volumes:
      - navidrome:/data
      - ${MUSIC:?set MUSIC in .env to your music folder}:/music:ro

  segue:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: serve --host 0.0.0.0 --sync-every 60 --subsonic-port 4534
    restart: unless-stopped
    depends_on:
      - navidrome
    env_file: .env
    environment:
      SEGUE_SUBSONIC_URL: http://navidrome:4533
    ports:
      - "8765:8765" # The web player and the API.
      - "4534:4534" # For Subsonic clients, in place of 4533.
    volumes:
      - segue:/data

volumes:
  navidrome:
  segue:
