# Segue as a Liquidsoap source. Include this file, then:
#
#   radio = segue(url="http://127.0.0.1:8765", token=token, "/srv/fallback.m3u")

# A source that plays Segue's picks, and a local playlist while Segue gives none.
# @param ~url The address of `segue serve`.
# @param ~token A listener's token.
# @param ~station The station's id. After a restart it goes on with its rule history.
# @param ~plan The station's steering and rules, as the JSON that the API takes.
# @param ~retry_delay Seconds between attempts while Segue gives no track.
# @param emergency The playlist file or folder to fall back on.
def segue(~url, ~token, ~station="liquidsoap", ~plan='{"owned": true}', ~retry_delay=5., emergency) =
  let headers = [("Authorization", "Bearer #{token}"), ("Content-Type", "application/json")]
  let address = "#{url}/api/v1/stations/#{station}"
  let opened = ref(false)
  # It is a broadcast unless the plan says otherwise: of two equal keys, the later counts.
  let rest = string.trim(string.replace(pattern="^\\s*\\{", fun (_) -> "", plan))
  let settings = '{"broadcast": true' ^ (rest == "}" ? "" : ", ") ^ rest
  # The first pick takes a moment, and the fallback should not get in before it.
  let fall_back_from = ref(time() + 10.)

  def checked(reply) =
    if reply.status_code >= 300 then
      error.raise(error.http, "HTTP #{reply.status_code} #{reply}")
    end
    reply
  end

  def complain(problem) =
    log.important(label="segue", problem)
  end

  def fetch() =
    if not !opened then
      ignore(checked(http.put(headers=headers, data=settings, address)))
      opened := true
    end
    let json.parse (batch : {tracks: [{pick: int, location: string?}], shortfall: string?}) =
      checked(http.post(headers=headers, "#{address}/next"))
    if list.length(batch.tracks) == 0 then
      # Liquidsoap 2.3 takes no field before `??`, so each gets a name first.
      why = batch.shortfall
      error.raise(error.not_found, why ?? "it has no track")
    end
    track = list.hd(batch.tracks)
    location = track.location
    path = location ?? ""
    # Anything but a plain path could name one of Liquidsoap's protocols, and some run commands.
    if string.sub(path, start=0, length=1) != "/" then
      error.raise(error.not_found, "its track has no file; set owned in the plan")
    end
    request.create("annotate:segue_pick=#{track.pick}:#{path}")
  end

  def next() =
    try
      null(fetch())
    catch problem do
      complain("No track from Segue: #{problem.message}")
      opened := false
      fall_back_from := 0.
      null()
    end
  end

  # Liquidsoap fetches ahead and passes over missing files, so only this says what aired.
  def confirm(pick) =
    event = {id="#{station}-#{pick}", kind="started", station_id=station, pick=pick}
    try
      ignore(checked(http.post(headers=headers, data=json.stringify(event), "#{url}/api/v1/events")))
    catch problem do
      complain("Could not confirm a track: #{problem.message}")
    end
  end

  def aired(tags) =
    if tags["segue_pick"] != "" then
      thread.run(fast=false, {confirm(int_of_string(tags["segue_pick"]))})
    end
  end

  picks = request.dynamic(id="segue", retry_delay=retry_delay, next)
  spare = playlist(id="segue_emergency", emergency)
  radio = switch(track_sensitive=true, [({true}, picks), ({time() >= !fall_back_from}, spare)])
  source.on_track(radio, aired)
end
