package tokens

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-msk-iam-sasl-signer-go/signer"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
)

// tokenLife is how long the signer's tokens last. Credentials are renewed while a token would still end before them.
const tokenLife = signer.DefaultExpirySeconds * time.Second

// ForMSKKey returns tokens for Amazon MSK that are signed with a fixed key. Signing contacts nothing.
func ForMSKKey(region, keyID, secret, sessionToken string) *Cache {
	key := credentials.NewStaticCredentialsProvider(keyID, secret, sessionToken)
	return forMSK(region, func(context.Context) (aws.CredentialsProvider, error) { return key, nil })
}

// ForMSK returns tokens for Amazon MSK that are signed with what the AWS SDK finds, once the first is asked for.
func ForMSK(region string) *Cache {
	// One provider keeps one role session name, and MSK does not renew a session under another.
	var chain aws.CredentialsProvider
	return forMSK(region, func(ctx context.Context) (aws.CredentialsProvider, error) {
		if chain != nil {
			return chain, nil
		}
		early := config.WithCredentialsCacheOptions(func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = tokenLife })
		found, err := config.LoadDefaultConfig(ctx, config.WithRegion(region), early)
		chain = found.Credentials
		return chain, err
	})
}

// forMSK calls find from one goroutine at a time.
func forMSK(region string, find func(context.Context) (aws.CredentialsProvider, error)) *Cache {
	return &Cache{
		issuer: "the source of AWS credentials",
		advice: "check sasl.region, and that the IAM policy allows kafka-cluster:Connect on this cluster",
		fetch: func(ctx context.Context) (string, time.Time, error) {
			provider, err := find(ctx)
			if err != nil {
				return "", time.Time{}, fmt.Errorf("cannot read the AWS configuration: %w", err)
			}
			token, expires, err := signer.GenerateAuthTokenFromCredentialsProvider(ctx, region, provider)
			if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
				// The SDK's message repeats all that the program printed, keys included.
				return "", time.Time{}, errors.New("the credential_process of the AWS profile failed, or did not print credentials as JSON; run it to see why")
			} else if err != nil {
				return "", time.Time{}, fmt.Errorf("cannot sign for MSK: %w; give the service an IAM role, or set sasl.access_key_id", err)
			}
			return token, time.UnixMilli(expires), nil
		},
	}
}
