apiVersion: v2
name: posecast
description: Posecast animation servers, as shards behind HAProxy
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
