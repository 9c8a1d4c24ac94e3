# For $XDG_CONFIG_HOME/k9s/plugins/nodeclass.yaml. Names go in as arguments, never into the script.
plugins:
  nodeclass-why:
    shortCut: Shift-W
    description: Why
    scopes: [ec2nodeclasses, nodeclaims]
    command: sh
    args: [-c, 'kubectl nodeclass why "$@" 2>&1 | less', sh, $RESOURCE_NAME/$NAME, --context, $CONTEXT]
  # k9s gives "-" as the namespace of the kinds above, so those that have one need entries of their own.
  nodeclass-why-namespaced:
    shortCut: Shift-W
    description: Why
    scopes: &namespaced [awsmachines, awsmachinetemplates, awsmanagedcontrolplanes, microk8sconfigs, clusterresourcesets, clusterresourcesetbindings]
    command: sh
    args: [-c, 'kubectl nodeclass why "$@" 2>&1 | less', sh, $RESOURCE_NAME/$NAME, -n, $NAMESPACE, --context, $CONTEXT]
  nodeclass-edit:
    shortCut: Shift-E
    description: Edit with a plan
    dangerous: true
    scopes: [ec2nodeclasses]
    command: kubectl
    args: [nodeclass, edit, $RESOURCE_NAME/$NAME, --context, $CONTEXT]
  nodeclass-edit-namespaced:
    shortCut: Shift-E
    description: Edit with a plan
    dangerous: true
    scopes: *namespaced
    command: kubectl
    args: [nodeclass, edit, $RESOURCE_NAME/$NAME, -n, $NAMESPACE, --context, $CONTEXT]
