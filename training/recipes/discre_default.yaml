# The default model's second stage: gold senses from GDTB and the model-labelled posts. `make default-model` runs all.
output_dir: runs/discre_default
init_from: runs/discre_pretrain

dropout: 0.35
input_dropout: 0.3
word_dropout: 0.05

gdtb_share: 1.5
labelled_share: 1
pool_share: 0.2
pool_posts: 40000
wording_weight: 1.5
calibrate: true

num_train_epochs: 4
per_device_train_batch_size: 48
learning_rate: 0.003
warmup_steps: 100
weight_decay: 0.05

eval_strategy: epoch
save_strategy: epoch
logging_strategy: epoch
save_total_limit: 2
metric_for_best_model: score
dataloader_pin_memory: false
