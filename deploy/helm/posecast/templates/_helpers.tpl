{{/* The labels of one component. Takes a list: the chart's context, and the component's name. */}}
{{- define "posecast.labels" -}}
app.kubernetes.io/name: posecast
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "posecast.pod" -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "posecast.container" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* Is empty unless WebSockets are on. An upgrade with --reuse-values may have no `websocket` value at all. */}}
{{- define "posecast.websocket" -}}
{{- if (.Values.websocket).enabled }}true{{ end }}
{{- end }}

{{/* The same for UDP. */}}
{{- define "posecast.udp" -}}
{{- if (.Values.udp).enabled }}true{{ end }}
{{- end }}

{{/* The proxy's configuration files. deploy/haproxy/haproxy.cfg gives the reasons for the settings. */}}
{{- define "posecast.haproxy" -}}
{{- $shards := int .Values.shards }}
{{- $websocket := include "posecast.websocket" . }}
{{- if or (lt (int .Values.hashedShards) 1) (gt (int .Values.hashedShards) $shards) }}
{{- fail "hashedShards must be from 1 to shards" }}
{{- end -}}
haproxy.cfg: |
  global
      maxconn {{ int .Values.proxy.connections }}
      hard-stop-after 5s
      tune.h2.initial-window-size 1048576
      setenv POSECAST_CREDENTIALS /credentials
  {{- range until $shards }}
  {{- $host := printf "%s-shard-%d.%s-shard.%s.svc.%s" $.Release.Name . $.Release.Name $.Release.Namespace $.Values.clusterDomain }}
      setenv POSECAST_SHARD_{{ . }} {{ $host }}:7420
  {{- if $websocket }}
      setenv POSECAST_WEBSOCKET_SHARD_{{ . }} {{ $host }}:7422
  {{- end }}
  {{- end }}
      lua-load /usr/local/etc/haproxy/posecast.lua

  resolvers dns
      parse-resolv-conf
      hold valid 1s

  defaults common
      mode http
      timeout connect 2s
      timeout http-request 10s
      timeout client 1h
      timeout server 1h
      option tcpka
      clitcpka-idle 10s
      clitcpka-intvl 5s
      srvtcpka-idle 10s
      srvtcpka-intvl 5s
      retries 0
      # A server closes a connection that abuses it, so no two clients may share one.
      http-reuse never
      default-server ssl verify required verifyhost posecast ca-file /credentials/ca.crt

  defaults websocket from common
      timeout tunnel 1m
      http-error status 502 content-type text/plain string "the shard of this world is down\n"
      http-error status 503 content-type text/plain string "the shard of this world is down\n"
      default-server alpn http/1.1

  defaults grpc from common
      http-error status 502 content-type application/grpc string " " hdr grpc-status 14 hdr grpc-message "the shard of this world is down"
      http-error status 503 content-type application/grpc string " " hdr grpc-status 14 hdr grpc-message "the shard of this world is down"
      default-server alpn h2

  frontend probes
      bind :7421
      monitor-uri /readyz
      use_backend metrics if { path /metrics }

  # Prometheus finds a pod's metrics without TLS. They are fetched as a client would, with a whole new handshake.
  backend metrics
      option http-server-close
      server self 127.0.0.1:7420 verify none alpn http/1.1 no-ssl-reuse

  frontend posecast
      bind :7420 ssl crt /credentials/server.pem alpn h2
  {{- if $websocket }}
      bind :7422 name websocket ssl crt /credentials/server.pem alpn http/1.1
  {{- end }}
      acl is_websocket so_name websocket
      http-request set-log-level silent if { url_sub ? }
      http-request return status 404 content-type text/plain string "the path of a world's stream is /worlds/NAME\n" if is_websocket !{ path_beg /worlds/ }
      http-request set-header posecast-world %[path,regsub(^/worlds/,)] if is_websocket
      http-request use-service lua.metrics if { path /metrics }
      http-request set-header posecast-world "(none)" unless { req.fhdr(posecast-world) -m found }
      http-request set-var(txn.shard) req.fhdr(posecast-world),crc32,mod({{ int .Values.hashedShards }})
      http-request set-var(txn.shard) req.fhdr(posecast-world),map_str(/usr/local/etc/haproxy/pins.map)
      use_backend websocket-shard-%[var(txn.shard)] if is_websocket
      use_backend shard-%[var(txn.shard)]
  {{- range until $shards }}

  backend shard-{{ . }}
      server dns "${POSECAST_SHARD_{{ . }}}" resolvers dns init-addr none
      server system "${POSECAST_SHARD_{{ . }}}" backup init-addr libc,none
  {{- if $websocket }}

  backend websocket-shard-{{ . }} from websocket
      server dns "${POSECAST_WEBSOCKET_SHARD_{{ . }}}" resolvers dns init-addr none
      server system "${POSECAST_WEBSOCKET_SHARD_{{ . }}}" backup init-addr libc,none
  {{- end }}
  {{- end }}
posecast.lua: |
  {{- .Files.Get "posecast.lua" | required "posecast.lua, a link to deploy/haproxy's, is missing" | nindent 2 }}
pins.map: |
  # A world, and its shard.
  {{- range $world, $shard := .Values.pins }}
  {{- if not (and (regexMatch "^[A-Za-z0-9][A-Za-z0-9._-]*$" $world) (regexMatch "^[0-9]+$" (toString $shard)) (lt (int $shard) $shards)) }}
  {{- fail (printf "the pin of %q must be a world's name, and a shard from 0 to %d" $world (sub $shards 1)) }}
  {{- end }}
  {{ $world }} {{ int $shard }}
  {{- end }}
{{- end }}
