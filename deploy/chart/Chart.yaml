apiVersion: v2
name: plimsoll
description: Plimsoll's estimator, descheduler and autoscaler
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
