apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaConnect
metadata:
  name: {{ .Release.Name }}
spec:
  bootstrapServers: {{ .Values.kafka | quote }}
  config:
    group.id: {{ .Release.Name }}-connect
    config.storage.topic: app-configs
    {{- if .Values.small }}
    config.storage.replication.factor: 1
    {{- end }}
    {{- toYaml .Values.extra | nindent 4 }}
