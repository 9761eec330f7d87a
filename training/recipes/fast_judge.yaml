# The judge of `--model fast`, added to what fast.yaml trained.
student: runs/student
output_dir: runs/fast
labels: runs/teacher.jsonl

# Passes over each source in the whole run.
taught: 0.6
taught_pairs: 0.15
passages: 0.7
passage_pairs: 0.2
written: 1.3
reworded: 0
strangers: 0.45
documents: 1
implicit_pairs: 1.5
explicit_pairs: 0
posts: 0
post_pairs: 0
prose_pairs: 0.7
ecare: 0.3
copa: 1.5
because: 0

num_train_epochs: 1
per_device_train_batch_size: 1  # of batch_places places
learning_rate: 0.001
warmup_steps: 60
weight_decay: 0.01
adam_beta2: 0.98

save_strategy: steps
save_steps: 0.25
logging_steps: 200
save_total_limit: 1
dataloader_pin_memory: false
