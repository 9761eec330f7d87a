# The paper's settings for level 1 on PDTB-Pitler. Give --corpus YOUR_PDTB and --word_vectors YOUR_GLOVE.
# Fields that aren't here have the paper's values by default: see training/satoke/recipe.py.
output_dir: runs/satoke_pdtb_pitler
corpus: pdtb_v2/data
sections: pitler
level: 1
word_vectors: glove.840B.300d.txt

classifier: cnn
learning_rate: {lstm: 1.0e-5, cnn: 1.0e-5, cgnn: 1.0e-4}
dropout: {lstm: 0.7, cnn: 0.6, cgnn: 0.6}
filters: 600
