# DiscRE as its paper has it: the rule segmenter, weak pairs alone, PDTB 2 senses and 843 dimensions.
output_dir: runs/discre_paper
segmenter: rules
hierarchy: pdtb2
weak_share: 1
# The paper's vectors are GloVe's for Twitter: --word_vectors glove.twitter.27B.200d.txt
word_vectors: spacy:en_core_web_lg

embedding_size: 200
word_hidden_size: 200
argument_hidden_size: 200
pooling: attention
dropout: 0.3
sense_loss: binary # as in the text and the authors' code; the printed formula is the categorical one

num_train_epochs: 1000 # at most: the dev loss stops it
patience: 2
per_device_train_batch_size: 64
learning_rate: 0.001
lr_scheduler_type: constant

eval_strategy: epoch
save_strategy: epoch
logging_strategy: epoch
save_total_limit: 2
load_best_model_at_end: true
metric_for_best_model: score
dataloader_pin_memory: false
