"""Fine-tuning on a user's labels. `discre train` and `modeling_discre.fine_tune` start in finetuning.py."""
