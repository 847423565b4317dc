# Each case is a CiliumNetworkPolicy's spec or specs, and the field that is wrong in it. A case with no fault is valid.
# A warning is for what Cilium refuses only with its default settings, or only if two selectors match the same peer, or only in some orders.
# TestCheckRefusesWhatCiliumDoes, in test/conformance/cilium, asks Cilium's CRD and parser for the same verdicts.
- spec: {endpointSelector: {}, egressDeny: [{toEntities: [world], toPorts: [{ports: [{port: "25", protocol: TCP}]}]}]}
- spec: {endpointSelector: {}, ingress: [{}], egress: null}
- specs: [{endpointSelector: {}, ingress: [{}]}, {endpointSelector: {}, egress: [{toServices: [{k8sService: {serviceName: a}}]}]}]
- specs: []
- {fault: spec}
- {fault: spec, spec: {endpointSelector: {}, egress: []}}
- {fault: "specs[0]", specs: [null]}
- {fault: "spec.egress[0]", spec: {endpointSelector: {}, egress: [null]}}

# Selectors.
- spec:
    endpointSelector: {matchLabels: {"k8s:app": web, "any:example.com/tier": "", $host: ""}}
    ingress: [{fromEndpoints: [{matchExpressions: [{key: "k8s:io.kubernetes.pod.namespace", operator: Exists}]}]}]
- {fault: spec.endpointSelector, spec: {egressDeny: [{toEntities: [world]}]}}
- {fault: spec.endpointSelector, spec: {endpointSelector: null, egress: [{}]}}
- {fault: "specs[1].endpointSelector", specs: [{endpointSelector: {}, egress: [{}]}, {egress: [{}]}]}
- {fault: spec.endpointSelector, spec: {endpointSelector: {matchLabels: {app: "web*"}}, egress: [{}]}}
- {fault: spec.endpointSelector.matchLabels, spec: {endpointSelector: {matchLabels: {a b: c}}, egress: [{}]}}
- spec: {endpointSelector: {matchLabels: {a b: null}}, egress: [{}]}
- fault: spec.endpointSelector.matchLabels
  spec: {endpointSelector: {matchLabels: {sixty-characters-suit-kubernetes-and-are-too-many-for-cilium: c}}, egress: [{}]}
- {fault: "spec.egress[0].toEndpoints[0]", spec: {endpointSelector: {}, egress: [{toEndpoints: [{matchExpressions: [{key: a, operator: In}]}]}]}}
- fault: spec.ingress[0].fromEndpoints[0].matchExpressions[0].key
  spec: {endpointSelector: {}, ingress: [{fromEndpoints: [{matchExpressions: [{operator: Exists}]}]}]}
- {warning: "spec.egress[0].toNodes", spec: {endpointSelector: {}, egress: [{toNodes: [{}]}]}}

# Peers.
- spec: {endpointSelector: {}, egress: [{toEntities: [world], toCIDR: []}, {toCIDRSet: [{cidr: 10.0.0.1/8, except: [10.0.0.0/8]}]}]}
- {fault: "spec.egressDeny[0]", spec: {endpointSelector: {}, egressDeny: [{toEntities: [world], toCIDR: [203.0.113.0/24]}]}}
- {fault: "spec.egress[0]", spec: {endpointSelector: {}, egress: [{toFQDNs: [{matchName: a.example.com}], toCIDR: [198.51.100.0/24]}]}}
- {fault: "spec.egress[0]", spec: {endpointSelector: {}, egress: [{toServices: [{}], toEndpoints: [{}]}]}}
- {fault: "spec.ingressDeny[0]", spec: {endpointSelector: {}, ingressDeny: [{fromCIDR: [10.0.0.0/8], fromCIDRSet: [{cidr: 10.0.0.0/8}]}]}}
- {fault: "spec.egressDeny[0].toEntities[0]", spec: {endpointSelector: {}, egressDeny: [{toEntities: [internet]}]}}
- {fault: "spec.ingress[0].fromEntities[0]", spec: {endpointSelector: {}, ingress: [{fromEntities: [world-ipv4]}]}}
- {fault: "spec.egressDeny[0].toCIDR[0]", spec: {endpointSelector: {}, egressDeny: [{toCIDR: [203.0.113.0/33]}]}}
- {fault: "spec.egress[0].toCIDR[0]", spec: {endpointSelector: {}, egress: [{toCIDR: [203.0.113.1]}]}}
- {fault: "spec.egress[0].toCIDR[0]", spec: {endpointSelector: {}, egress: [{toCIDR: [010.0.0.0/8]}]}}
- {fault: "spec.egress[0].toCIDRSet[0].cidr", spec: {endpointSelector: {}, egress: [{toCIDRSet: [{except: [10.0.0.0/9]}]}]}}
- {fault: "spec.egress[0].toCIDRSet[0].except[0]", spec: {endpointSelector: {}, egress: [{toCIDRSet: [{cidr: 10.0.0.0/8, except: [11.0.0.0/9]}]}]}}

# Host names.
- spec: {endpointSelector: {}, egress: [{toFQDNs: [{matchName: A_b.example.com.}, {matchPattern: "**.example.com"}, {matchPattern: "*"}]}]}
- {fault: "spec.egress[0].toFQDNs[0]", spec: {endpointSelector: {}, egress: [{toFQDNs: [{}]}]}}
- {fault: "spec.egress[0].toFQDNs[0]", spec: {endpointSelector: {}, egress: [{toFQDNs: [{matchName: a, matchPattern: "*"}]}]}}
- {fault: "spec.egress[0].toFQDNs[0].matchName", spec: {endpointSelector: {}, egress: [{toFQDNs: [{matchName: "*.example.com"}]}]}}
- {fault: "spec.egress[0].toFQDNs[0].matchPattern", spec: {endpointSelector: {}, egress: [{toFQDNs: [{matchPattern: .example.com}]}]}}

# Ports.
- spec: {endpointSelector: {}, egress: [{toPorts: [{ports: [{port: HTTP}, {port: "0"}, {port: "80", endPort: 90}, {port: "0", protocol: IGMP}]}]}]}
- {fault: "spec.egress[0].toPorts[0].ports[0].port", spec: {endpointSelector: {}, egress: [{toPorts: [{ports: [{protocol: TCP}]}]}]}}
- {fault: "spec.egressDeny[0].toPorts[0].ports[0].port", spec: {endpointSelector: {}, egressDeny: [{toPorts: [{ports: [{port: "65536"}]}]}]}}
- {fault: "spec.egress[0].toPorts[0].ports[0].port", spec: {endpointSelector: {}, egress: [{toPorts: [{ports: [{port: 80-90}]}]}]}}
- {fault: "spec.egress[0].toPorts[0].ports[0].port", spec: {endpointSelector: {}, egress: [{toPorts: [{ports: [{port: "1", protocol: VRRP}]}]}]}}
- {fault: "spec.egress[0].toPorts[0].ports[0].protocol", spec: {endpointSelector: {}, egress: [{toPorts: [{ports: [{port: "1", protocol: tcp}]}]}]}}
- {fault: "spec.egress[0].toPorts[0].ports[0].endPort", spec: {endpointSelector: {}, egress: [{toPorts: [{ports: [{port: "1", endPort: 65536}]}]}]}}
- {warning: "spec.egress[0].toPorts[0].ports[0]", spec: {endpointSelector: {}, egress: [{toPorts: [{ports: [{protocol: VRRP}]}]}]}}
- fault: spec.ingressDeny[0].toPorts[0].ports
  spec:
    endpointSelector: {}
    ingressDeny:
      - toPorts:
          - ports: [&p {port: "1"}, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p,
              *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p, *p]

# HTTP, DNS and TLS.
- spec:
    endpointSelector: {}
    egress:
      - toPorts:
          - {ports: [{port: "80", protocol: TCP}], rules: {http: [{method: GET|HEAD, path: /a/.*, headers: ["X-A: b"]}]}}
          - {ports: [{port: "53"}], rules: {dns: [{matchPattern: "*"}]}}
          - {ports: [{port: "443"}], serverNames: ["*.example.com"]}
- fault: spec.egress[0].toPorts[0].ports[0].protocol
  spec: {endpointSelector: {}, egress: [{toEndpoints: [{}], toPorts: [{ports: [{port: "80"}], rules: {http: [{method: GET}]}}]}]}
- fault: spec.ingress[0].toPorts[0].ports[0].port
  spec: {endpointSelector: {}, ingress: [{toPorts: [{ports: [{port: "0", protocol: TCP}], rules: {http: [{}]}}]}]}
- {fault: "spec.ingress[0].toPorts[0].rules.http[0].path", spec: {endpointSelector: {}, ingress: [{toPorts: [{rules: {http: [{path: "/a("}]}}]}]}}
- {fault: "spec.ingress[0].toPorts[0].rules.http[0].method", spec: {endpointSelector: {}, ingress: [{toPorts: [{rules: {http: [{method: "*"}]}}]}]}}
- {fault: "spec.egress[0].toPorts[0].rules", spec: {endpointSelector: {}, egress: [{toPorts: [{rules: {}}]}]}}
- {fault: "spec.egress[0].toPorts[0].rules", spec: {endpointSelector: {}, egress: [{toPorts: [{rules: {http: [{}], dns: []}}]}]}}
- {fault: "spec.egress[0].toPorts[0].ports", spec: {endpointSelector: {}, egress: [{toPorts: [{rules: {dns: [{matchName: a}]}}]}]}}
- fault: spec.ingress[0].toPorts[0].rules.dns
  spec: {endpointSelector: {}, ingress: [{toPorts: [{ports: [{port: "53"}], rules: {dns: [{matchName: a}]}}]}]}
- fault: spec.egress[0].toPorts[0].ports[0].endPort
  spec: {endpointSelector: {}, egress: [{toPorts: [{ports: [{port: "53", endPort: 54}], rules: {dns: [{matchName: a}]}}]}]}
- {fault: "spec.egress[0].toPorts[0].serverNames", spec: {endpointSelector: {}, egress: [{toPorts: [{serverNames: []}]}]}}
- {fault: "spec.egress[0].toPorts[0].serverNames", spec: {endpointSelector: {}, egress: [{toPorts: [{serverNames: [a], rules: {http: [{}]}}]}]}}
- {fault: "spec.egress[0].toPorts[0].serverNames[1]", spec: {endpointSelector: {}, egress: [{toPorts: [{serverNames: [a, a]}]}]}}
- {fault: "spec.egress[0].toPorts[0].serverNames[0]", spec: {endpointSelector: {}, egress: [{toPorts: [{serverNames: ["a*.example.com"]}]}]}}

# ICMP.
- spec: {endpointSelector: {}, egress: [{icmps: [{fields: [{type: 8}, {type: "0"}, {type: Echo}, {family: IPv6, type: PacketTooBig}]}]}]}
- {fault: "spec.egress[0]", spec: {endpointSelector: {}, egress: [{icmps: [{fields: [{type: 8}]}], toPorts: [{ports: [{port: "1"}]}]}]}}
- {fault: "spec.egress[0].icmps[0].fields[0].type", spec: {endpointSelector: {}, egress: [{icmps: [{fields: [{family: IPv4}]}]}]}}
- {fault: "spec.egress[0].icmps[0].fields[0].type", spec: {endpointSelector: {}, egress: [{icmps: [{fields: [{type: PacketTooBig}]}]}]}}
- {fault: "spec.egress[0].icmps[0].fields[0].family", spec: {endpointSelector: {}, egress: [{icmps: [{fields: [{family: ipv4, type: 8}]}]}]}}

# Two ways of inspecting one port.
- spec:
    endpointSelector: {}
    ingress: [{toPorts: [&tls {ports: [{port: "443"}], serverNames: [a]}]}]
    egress: [{toPorts: [&http {ports: [{port: "443", protocol: TCP}], rules: {http: [{}]}}, {ports: [{port: "443"}]}]}]
- {fault: "spec.egress[0].toPorts[1]", spec: {endpointSelector: {}, egress: [{toPorts: [*http, *tls]}]}}
- {warning: "spec.egress[0].toPorts[1]", spec: {endpointSelector: {}, egress: [{toPorts: [*tls, *http]}]}}
- fault: spec.egress[1].toPorts[0]
  spec:
    endpointSelector: {}
    egress:
      - {toEntities: [world, host], toPorts: [*http]}
      - {toEntities: [world], toPorts: [{ports: [{port: "443"}], rules: {dns: [{matchName: a}]}}]}
- warning: spec.egress[1].toPorts[0]
  spec: {endpointSelector: {}, egress: [{toEntities: [cluster], toPorts: [*http]}, {toEntities: [host], toPorts: [*tls]}]}
