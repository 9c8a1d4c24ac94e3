#!/bin/sh
# A stand-in for docker, with as much of it as kind and the sandbox use. It runs no container.
# A container is a file in $STANDIN/containers that holds its arguments. Other files in $STANDIN
# script it: fail-STEP makes a step print that file and fail, and hang-STEP makes it wait.
PATH=/usr/bin:/bin
cd "$STANDIN" || exit 1
echo "$*" >>calls
for last; do :; done

step() {
	if [ -e "fail-$1" ]; then
		cat "fail-$1" >&2
		exit 1
	fi
	if [ -e "hang-$1" ]; then
		touch "hanging-$1"
		# Like a real exec, it ends when its container is removed.
		while [ -z "$2" ] || [ -e "containers/$2" ]; do sleep 0.05; done
		exit 137
	fi
}

case "$1" in
-v) cat version 2>/dev/null || echo "Docker version 28.0.0" ;;
info)
	step info
	echo '{"CgroupDriver": "systemd", "CgroupVersion": "2"}'
	;;
image) [ -e pulled ] ;;
pull)
	case "$last" in *localstack*) step pull-localstack ;; *) step pull-node ;; esac
	;;
network)
	case "$*" in *ls*Name*) echo kind ;; *ls*) echo 0123 ;; *) echo '[{"Id": "0123"}]' ;; esac
	;;
ps)
	step ps
	for arg; do case "$arg" in label=*) label=${arg#label=} ;; esac; done
	cd containers && grep -l -s -F -e "--label $label " -- * || true
	;;
run)
	for arg; do
		[ "$previous" = --name ] && name=$arg
		previous=$arg
	done
	echo "$* " >"containers/$name"
	case "$name" in *-localstack) step run-localstack ;; *) step run-node ;; esac
	;;
start) step start ;;
rm)
	step rm
	for arg; do rm -f -- "containers/$arg"; done
	;;
port) cat localstack-address ;;
logs)
	case "$last" in *-localstack) cat localstack-log ;; *) echo 'Reached target Multi-User System.' ;; esac
	;;
inspect)
	case "$*" in
	*--type=image*) ;;
	*State.Status*) cat localstack-state ;;
	*desktop.docker.io*) cat api-server-address ;;
	*kind.role*) echo control-plane ;;
	*IPAddress*) echo 172.18.0.2, ;;
	esac
	;;
exec)
	for arg; do case "$arg" in *-control-plane) node=${node:-$arg} ;; esac; done
	case "$*" in
	*"kubeadm init"*) step kubeadm "$node" ;;
	*/kind/version) echo v1.34.3 ;;
	*"cat /etc/kubernetes/admin.conf") cat admin.conf ;;
	*" -i "*) cat >/dev/null ;;
	esac
	;;
*)
	echo "the stand-in does not know: $*" >&2
	exit 64
	;;
esac
