# The README's picture: the real binary on the demo, in a tmux server of its own.
PICTURE_TMUX := tmux -u -f /dev/null -S bin/picture.socket
picture_awaits = for try in $$(seq 100); do $(PICTURE_TMUX) capture-pane -p | grep -q '$(1)' && exit; sleep 0.2; done; $(PICTURE_TMUX) kill-server; exit 1

.PHONY: picture

picture: build
	$(PICTURE_TMUX) new-session -d -x 140 -y 24 'NO_COLOR= $(BINARY) ui --demo web'
	@$(call picture_awaits,Conditions)
	$(PICTURE_TMUX) send-keys e End Enter tags: Enter 'team: storefront'
	@$(call picture_awaits,tags.team: storefront)
	$(PICTURE_TMUX) capture-pane -peN > bin/picture.txt; $(PICTURE_TMUX) kill-server
	go run ./tui/internal/picture < bin/picture.txt > docs/ui.svg
